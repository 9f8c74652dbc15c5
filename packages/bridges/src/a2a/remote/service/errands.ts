import { type Caller, causeOf, type HubAccess, type Letter, type Table } from '@troupe/core';
import type { Answer, Delivery, Order } from '../commands.js';
import type { Address } from '../spec.js';

/** An errand as the journal holds it. */
export interface Errand {
  /** The `seq` of its event. */
  id: string;
  agent: string;
  letter: Letter;
  purpose: Order['purpose'];
  /** The key of its conversation, if it shares one. */
  key?: string;
  /** The board's task that it is for. */
  task?: string;
  /** One that is `held` waits for an answer to its question, or for its task to be unblocked. */
  status: 'queued' | 'running' | 'held';
  /** The rest is there once it has run. */
  address?: Address;
  text?: string;
  delivery?: Delivery;
  /** The same for every try at the same piece of work. */
  fingerprint?: string;
  /** Nobody wants it any more, but its message is on its way, and the task that this begins must be cancelled. */
  unwanted?: true;
  /** For one that is held: the question's mark and the decision that puts it to a person, or the finished work. */
  question?: { mark: string; since: number; decision?: string };
  answer?: Answer;
}

/** One that has run. */
export type Begun = Errand & Required<Pick<Errand, 'address' | 'text' | 'delivery'>>;

export const callerOf = ({ agent, letter }: Errand): Caller => ({ name: agent, cause: causeOf(letter) });

type Lists = Record<Errand['status'], Set<Errand>>;

/** The errands of all remote agents. They are all in memory, and each change is stored. */
export class Errands {
  readonly #table: Table<Errand>;
  readonly #byAgent = new Map<string, Lists>();
  readonly #byAsk = new Map<string, Errand>();
  readonly #byTask = new Map<string, Errand>();
  readonly #sizes = new WeakMap<Errand, number>();
  readonly #queuedChars = new Map<string, number>();

  constructor(hub: HubAccess) {
    this.#table = hub.table('remote.errand');
    const stored = [...this.#table.values()].sort((one, other) => Number(one.id) - Number(other.id));
    for (const errand of stored) this.#index(errand);
  }

  get agents(): string[] {
    return [...this.#byAgent.keys()];
  }

  /** In the order in which they got that status. */
  of(agent: string, status: Errand['status']): ReadonlySet<Errand> {
    return this.#byAgent.get(agent)?.[status] ?? new Set();
  }

  all(agent: string): Errand[] {
    return [...this.of(agent, 'running'), ...this.of(agent, 'held'), ...this.of(agent, 'queued')];
  }

  running(agent: string, id: string): Begun | undefined {
    const errand = this.#table.get(JSON.stringify([agent, id]));
    return errand?.status === 'running' ? (errand as Begun) : undefined;
  }

  forAsk(replyTo: string): Errand | undefined {
    return this.#byAsk.get(replyTo);
  }

  /** The one that has begun on the board's task. */
  forTask(id: string): Begun | undefined {
    return this.#byTask.get(id) as Begun | undefined;
  }

  queuedChars(agent: string): number {
    return this.#queuedChars.get(agent) ?? 0;
  }

  /** Every change to an errand goes through here. */
  save(errand: Errand, change?: Partial<Errand>): void {
    this.#unindex(errand);
    Object.assign(errand, change);
    this.#index(errand);
    this.#table.set(JSON.stringify([errand.agent, errand.id]), errand);
  }

  delete(errand: Errand): void {
    this.#unindex(errand);
    this.#table.delete(JSON.stringify([errand.agent, errand.id]));
    const lists = this.#byAgent.get(errand.agent);
    if (!lists || Object.values(lists).some(({ size }) => size > 0)) return;
    this.#byAgent.delete(errand.agent);
    this.#queuedChars.delete(errand.agent);
  }

  #index(errand: Errand): void {
    const { agent, status, letter, task, unwanted } = errand;
    const lists = this.#byAgent.get(agent) ?? { queued: new Set(), running: new Set(), held: new Set() };
    this.#byAgent.set(agent, lists);
    lists[status].add(errand);
    if (letter.event.replyTo !== undefined && status !== 'held' && !unwanted)
      this.#byAsk.set(letter.event.replyTo, errand);
    if (task !== undefined && errand.delivery && !unwanted) this.#byTask.set(task, errand);
    if (status !== 'queued') return;
    const size = JSON.stringify(letter).length;
    this.#sizes.set(errand, size);
    this.#queuedChars.set(agent, this.queuedChars(agent) + size);
  }

  #unindex(errand: Errand): void {
    const { agent, status, letter, task = '' } = errand;
    if (!this.#byAgent.get(agent)?.[status].delete(errand)) return;
    this.#byAsk.delete(letter.event.replyTo ?? '');
    if (this.#byTask.get(task) === errand) this.#byTask.delete(task);
    if (status === 'queued') this.#queuedChars.set(agent, this.queuedChars(agent) - (this.#sizes.get(errand) ?? 0));
  }
}
