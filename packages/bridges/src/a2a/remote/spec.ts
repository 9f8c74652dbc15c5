import type { AgentDefinition, Quota, RunOptions, Schemas, TroupeEvent, WindowSpec } from '@troupe/core';

/** Where a remote agent is, and how it is reached. It holds a secret's name, and never its value. */
export interface Address {
  /** The agent's base URL, under which its card is at `.well-known/agent-card.json`, or the card's own. */
  url: string;
  /** The name of the secret that is its credential. It is sent as a bearer token. */
  secret?: string;
  /** Send the secret as it is in this header, such as `X-API-Key`, and not as a bearer token. */
  header?: string;
  /** Origins other than that of `url` to which its card may point. They get the credential too. */
  allowOrigins?: readonly string[];
}

export interface A2AAgentSpec<Events = Schemas, Publishes = Schemas> extends Address, RunOptions {
  name: string;
  /** The default is its card's. */
  description?: string;
  /** The default is the ids and tags of its card's skills. */
  capabilities?: readonly string[];
  /** The patterns of the published events that the remote is sent. With `troupe.task.ready` it claims tasks. */
  subscribes?: readonly string[];
  /** Schemas of the events that it takes. */
  events?: Events;
  /** The events that its answer to an event may become: their types, or their schemas by type. */
  publishes?: Publishes | readonly string[];
  /** Put before each event and task that it is sent. */
  instructions?: string;
  /** Keeps events and ready tasks from the remote. An ask or an assignment always reaches it. */
  when?(event: TroupeEvent): unknown;
  /** Each key is one `contextId`. `none`, or no key, starts an event afresh. The default is one conversation. */
  conversation?: 'none' | ((event: TroupeEvent) => string | number | null | undefined);
  /** How many of its tasks may run at the remote at once. The default is 8. */
  concurrency?: number;
  /** How long the remote may take over a task before that is cancelled. The default is 10 minutes. */
  timeoutMs?: number;
  /** The longest wait between two looks at a task that is not streamed. The default is 2 s. */
  pollMs?: number;
  /** Says that a message may be sent again when it is unknown whether it arrived. */
  idempotent?: boolean;
  /** The most that it may use. */
  quota?: Quota;
  window?: WindowSpec;
  mailbox?: { latestOnly?: readonly string[] };
}

/** A checked spec, with its defaults. */
export interface Traits extends Pick<A2AAgentSpec, 'instructions' | 'when' | 'conversation'> {
  address: Address;
  publishes: readonly string[];
  concurrency: number;
  timeoutMs: number;
  pollMs: number;
  idempotent: boolean;
}

export const ASSIGNMENT = 'troupe.assignment';
export const READY = 'troupe.task.ready';

export const traitsOf = (definition: AgentDefinition | undefined): Traits | undefined =>
  definition?.traits?.remote as Traits | undefined;
