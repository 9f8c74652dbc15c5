// How a capability plugs into the hub, which knows none of them by name.
import type { Logger } from 'pino';
import type { AgentDefinition } from './agent.js';
import type { Budget } from './budget.js';
import type { Clock } from './clock.js';
import type { TroupeError } from './errors.js';
import type { Cause, Letter, Origin, RuntimeEvents, Untyped } from './event.js';
import type { Limits } from './limits.js';

/** Records that are all in memory. A change is committed with whatever else this turn of the event loop does. */
export interface Table<Value> extends Pick<Map<string, Value>, 'get' | 'has' | 'values' | 'keys' | 'size'> {
  /** Call it again after changing the value in place. */
  set(key: string, value: Value): void;
  delete(key: string): void;
}

/** Lists that stay on disk, and are never trimmed. Each has a path, such as `['transcript', agent, key]`. */
export interface Shelves {
  /** `at` is the entry's place, which several may share. The default is the last `seq`. */
  add(path: readonly string[], value: unknown, at?: number): void;
  remove(path: readonly string[], at: number): void;
  /** Erases the list at this path, and all those below it. */
  erase(path: readonly string[]): void;
  /** The next entries past `after`, including any that were added before this call and are not yet committed. */
  read<Value>(path: readonly string[], after: number, limit: number): Promise<[at: number, value: Value][]>;
}

export interface Teammate {
  name: string;
  status: string;
  /** Whether it takes steps, or will once it has started. */
  active: boolean;
  definition: AgentDefinition | undefined;
  inputJson: string | undefined;
  /** The supervisors and agents above it, the nearest first, without the root. */
  above: string[];
}

/** An ask that has not been answered. */
export interface OpenAsk {
  replyTo: string;
  to: string;
  /** The `seq` of the event that the asker was handling. */
  cause?: number;
  /** Whether the asker takes no other event meanwhile. */
  blocks: boolean;
}

/** What the hub lets a service do. */
export interface HubAccess {
  readonly clock: Clock;
  readonly limits: Limits;
  readonly log: Logger;
  readonly shelves: Shelves;
  table<Value>(kind: string): Table<Value>;
  /** Resolves when all so far is committed. */
  settled(): Promise<void>;
  /** Has the team close if the work fails. */
  background(work: Promise<unknown>): void;
  /** Publishes one of the runtime's own events, and returns its `seq`. */
  announce<Type extends keyof RuntimeEvents>(type: Type, data: RuntimeEvents[Type], cause?: Cause): number;
  /** Sends an agent an event whose step counts as a step for `standsFor`, so that is the cause of all it makes. */
  wake(agent: string, type: `troupe.${string}`, data: unknown, standsFor: Origin): void;
  /** Makes an event that an agent had taken a dead letter. */
  bury(agent: string, letter: Letter, why: TroupeError): void;
  /** Runs another service's command. */
  run(command: string, data: unknown, caller: Caller): Untyped;
  readonly agents: {
    get(name: string): Teammate | undefined;
    names(): Iterable<string>;
    /** How many agents it has spawned, with those that they have. */
    broodSize(name: string): number;
  };
  /** The team's declared supervisors, without the root. */
  readonly supervisors: ReadonlyMap<string, { readonly budget?: Budget }>;
  /** Those of these calls that name an ask do nothing once it is over. */
  readonly asks: {
    from(agent: string): OpenAsk[];
    reply(agent: string, replyTo: string, data: unknown, cause: Cause | undefined): void;
    fail(replyTo: string, why: TroupeError): void;
    /** Passes text to the asker's `onText`. */
    stream(replyTo: string, delta: string, text: string): void;
  };
}

export interface Caller {
  /** An agent, or `outside`. */
  name: string;
  cause?: Cause;
  /** Aborted when the start that made the call ends. */
  signal?: AbortSignal;
}

/** Its result must be JSON. What it changes in the turn in which it ends is committed together with that result. */
export type Command = (data: Untyped, caller: Caller) => unknown;

/** Runs a command for the user's own code, and resolves once what it did is committed. */
export type Operate = (command: string, data: unknown) => Promise<Untyped>;

export interface Service {
  readonly commands: Readonly<Record<string, Command>>;
  /** By the type of event. What a listener does is committed together with the event. */
  readonly listeners?: { [Type in keyof RuntimeEvents]?: (data: RuntimeEvents[Type], letter: Letter) => void };
  /** The calls that it adds to the team. */
  calls?(operate: Operate): object;
  /** The team is restored, and its agents are about to start. */
  begin?(): void;
  /** Throws if the agent may not spawn another. */
  checkSpawn?(agent: string): void;
  /** Throws if the agent may not make this ask. */
  checkAsk?(agent: string, ask: Omit<OpenAsk, 'replyTo'>): void;
  /** Whether the answer to this ask waits for a person or a budget. */
  holds?(replyTo: string): boolean;
  /** The agent is to start afresh. */
  reset?(agent: string): void;
  /** The agent is on its way out. One that is `retiring` may be back with the next deploy. */
  leave?(agent: string, why: TroupeError, retiring: boolean): unknown;
  /** In words, the work that keeps the team from being idle, but for that of the agents that `sleeps` picks. */
  busy?(sleeps?: (agent: string) => boolean): Iterable<string>;
  /** The team has begun to close, so nothing new may begin. */
  halt?(): void;
  /** Whether it has work under way that a closing team should give time to finish. */
  draining?(): boolean;
  /** The agents have ended. This is the last moment to write. */
  close?(): Promise<void>;
}

export type MakeService = (hub: HubAccess, options: Untyped) => Service;
