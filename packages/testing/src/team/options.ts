import {
  callable,
  conform,
  type EventMatching,
  MAX_TIMER_MS,
  type NoSchemas,
  type RuntimeEvents,
  type Self,
  TroupeError,
  type TroupeEvent,
  type Untyped,
} from '@troupe/core';
import type { TeamOptions } from '@troupe/troupe';
import * as z from 'zod';
import type { ScriptedModel } from '../model/scripted-model.js';

type StubHandler<Events, Event> = (step: { event: Event; self: Self<Events> }) => unknown;

/** Handlers by event type or pattern, or one for every event. */
export type Stub<Events = NoSchemas> =
  | StubHandler<Events, TroupeEvent>
  | {
      [Type in keyof Events | keyof RuntimeEvents | (string & {})]?: StubHandler<
        Events,
        string extends Type ? TroupeEvent<Untyped> : EventMatching<Events, Type>
      >;
    };

type ToolRun = (
  input: Untyped,
  context: { signal: AbortSignal; self: Self; idempotencyKey: string; conversation: string | undefined },
) => unknown;

/** In `stubs`, `tools` and `resources`, a key is an agent's name, or a definition's for all the agents made from it. */
export interface TestTeamOptions<Events = NoSchemas> extends TeamOptions {
  /** What the Claude agents talk to. Without one, each of their requests fails. */
  model?: Pick<ScriptedModel, 'anthropic'>;
  /** Handlers that run in place of an agent, on the test's thread. It keeps its subscriptions, schemas and window. */
  stubs?: Record<string, Stub<Events>>;
  /** Functions that run in place of the `run` of a Claude agent's tools, by the tool's name. */
  tools?: Record<string, Record<string, ToolRun>>;
  /** What an agent finds as `self.resources`. Its own `open` and `close` do not run. */
  resources?: Record<string, object>;
  /** Makes time stand still, at the present or at `start`, until `team.clock.advance` moves it. */
  clock?: 'simulated' | { start: Date | number };
  /** How long, in real time, `waitFor` and `clock.advance` wait unless they are told. The default is 10 s. */
  timeoutMs?: number;
}

export const realMs = z.number().nonnegative().max(MAX_TIMER_MS);
const functions = z.record(z.string(), callable);
const anObject = z.custom<object>((value) => Object(value) === value, 'expected an object');

const NOT_A_MODEL = 'expected a model: await scriptedModel(…)';

/** What is not named here is for `startTeam`, which checks it. */
const optionsSchema = z.looseObject({
  model: z
    .object({ anthropic: z.object({ baseURL: z.url(), apiKey: z.string().min(1) }, NOT_A_MODEL) }, NOT_A_MODEL)
    .optional(),
  stubs: z
    .record(z.string(), z.union([callable, functions], 'expected a function, or functions by pattern'))
    .default({}),
  tools: z.record(z.string(), functions).default({}),
  resources: z.record(z.string(), anObject).default({}),
  clock: z
    .union(
      [z.literal('simulated'), z.strictObject({ start: z.union([z.date(), z.int()]) })],
      "expected 'simulated' or { start }",
    )
    .optional(),
  timeoutMs: realMs.default(10_000),
});

export function readOptions(given: TestTeamOptions<Untyped>) {
  const about = { code: 'INVALID_OPTIONS', subject: 'The call to testTeam', root: 'options' } as const;
  const { model, stubs, tools, resources, clock, timeoutMs, ...rest } = conform(optionsSchema, given, about);
  for (const field of ['baseURL', 'apiKey'] as const) {
    const value = given.anthropic?.[field];
    if (value === undefined || value === model?.anthropic[field]) continue;
    const advice = 'Give it { model: await scriptedModel(…) }, or use startTeam.';
    throw new TroupeError(
      'INVALID_OPTIONS',
      `testTeam takes no anthropic.${field}: it talks only to its model. ${advice}`,
    );
  }
  const startTime = clock && (clock === 'simulated' ? Date.now() : Number(clock.start));
  return { model, standIns: { stubs, tools, resources }, startTime, timeoutMs, teamOptions: rest as TeamOptions };
}
