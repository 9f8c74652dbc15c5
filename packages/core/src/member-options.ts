import * as z from 'zod';
import type { Untyped } from './event.js';
import { isName, NAME_RULE } from './names.js';

export type RestartType = 'permanent' | 'transient' | 'temporary';

/** How an agent is run. A definition gives the defaults; its place in a team, or a spawn, can override them. */
export interface RunOptions {
  /** `transient`, the default, restarts after a crash; `permanent` also after a final state; `temporary` never. */
  restart?: RestartType;
  /** `own` gives the agent a thread that it never shares. */
  thread?: 'own' | 'shared';
  /** In a team on NATS: the name or a label of the machines that it may run on. The default is any. */
  machine?: string;
  /** Restart from the initial state and not from the last checkpoint. The mail is kept. */
  fresh?: boolean;
  /** How many times one event may fail the agent before it becomes a dead letter. The default is 3. */
  attempts?: number;
  /** How long an async step, or the opening of resources, may take. The default is 5 minutes. */
  stepTimeoutMs?: number;
  /** One of the team's `roles`. The default for an agent's spawn is that agent's own. */
  role?: string;
}

export interface MemberOptions<Input = unknown> extends RunOptions {
  /** The agent's name in the team. The default is the definition's. */
  name?: string;
  /** JSON that the agent sees as `self.input`, and a machine as its `input`. */
  input?: Input;
}

export interface SpawnOptions<Input = unknown> extends MemberOptions<Input> {
  /** The supervisor, or agent, whose child it becomes. */
  under?: string;
}

export const nameSchema = z.string().refine(isName, NAME_RULE);

export const callable = z.custom<Untyped>((value) => typeof value === 'function', 'expected a function');

export const runOptionsShape = {
  restart: z.enum(['permanent', 'transient', 'temporary']).optional(),
  thread: z.enum(['own', 'shared']).optional(),
  machine: nameSchema.optional(),
  fresh: z.boolean().optional(),
  attempts: z.int().positive().optional(),
  stepTimeoutMs: z.number().positive().optional(),
  role: nameSchema.optional(),
};

export const memberOptionsShape = { ...runOptionsShape, name: nameSchema.optional(), input: z.unknown().optional() };

export const spawnOptionsSchema = z.strictObject({ ...memberOptionsShape, under: z.string().optional() });

export type ResolvedRunOptions = Required<Omit<RunOptions, 'role' | 'machine'>> & {
  role: string | null;
  machine?: string;
};

/** Each option from the first of the given sets that has it. */
export function resolveRunOptions(given: RunOptions, defaults: RunOptions): ResolvedRunOptions {
  return {
    restart: given.restart ?? defaults.restart ?? 'transient',
    thread: given.thread ?? defaults.thread ?? 'shared',
    machine: given.machine ?? defaults.machine,
    fresh: given.fresh ?? defaults.fresh ?? false,
    attempts: given.attempts ?? defaults.attempts ?? 3,
    stepTimeoutMs: given.stepTimeoutMs ?? defaults.stepTimeoutMs ?? 300_000,
    role: given.role ?? defaults.role ?? null,
  };
}
