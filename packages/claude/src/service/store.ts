import type { HubAccess, Letter, Table } from '@troupe/core';
import type { Key } from '../commands.js';
import type { Entry, Said } from '../rules/transcript.js';
import { type Conversation, type Head, idOf, type Talking } from './conversation.js';

export type Address = Pick<Conversation, 'agent' | 'key'>;

/** The events that one turn took, and the last `seq` when it ended. `forget` finds a conversation's events by these. */
export interface Stretch {
  seqs: number[];
  until: number;
  /** The turn's last run. The agent's state has that, and the conversation's key, for a moment longer. */
  run?: string;
}

const PAGE = 1000;

const shelf = (kind: 'inbox' | 'transcript' | 'head' | 'stretch', agent: string, key?: Key): string[] =>
  key === undefined ? [`claude.${kind}`, agent] : [`claude.${kind}`, agent, JSON.stringify(key)];

/** The conversations. One that is open is a record in memory; its events and transcript, and all else, are on disk. */
export class Store {
  readonly #hub: HubAccess;
  readonly #open: Table<Conversation>;
  readonly #byAgent = new Map<string, Set<Conversation>>();
  /** What the next request is made from, kept while a turn runs. */
  readonly #recent = new WeakMap<Conversation, Entry[]>();

  constructor(hub: HubAccess) {
    this.#hub = hub;
    this.#open = hub.table('claude.conversation');
    for (const conversation of this.#open.values()) this.#index(conversation);
  }

  all(): Iterable<Conversation> {
    return this.#open.values();
  }

  of(agent: string): Conversation[] {
    return [...(this.#byAgent.get(agent) ?? [])];
  }

  find(address: Address): Conversation | undefined {
    return this.#open.get(idOf(address));
  }

  open({ agent, key }: Address): Conversation {
    const conversation = this.find({ agent, key }) ?? { agent, key, waiting: 0 };
    this.#index(conversation);
    this.save(conversation);
    return conversation;
  }

  save(conversation: Conversation): void {
    this.#open.set(idOf(conversation), conversation);
  }

  /** Takes it out of memory, unless it has work. */
  putAway(conversation: Conversation): void {
    const { agent, key, head, turn, waiting } = conversation;
    this.#recent.delete(conversation);
    if (turn || waiting > 0) {
      this.save(conversation);
      return;
    }
    this.#open.delete(idOf(conversation));
    const siblings = this.#byAgent.get(agent);
    if (siblings?.delete(conversation) && siblings.size === 0) this.#byAgent.delete(agent);
    if (typeof key === 'number') this.erase(agent, key);
    else if (head) {
      this.#hub.shelves.remove(shelf('head', agent, key), 1);
      this.#hub.shelves.add(shelf('head', agent, key), head, 1);
    }
  }

  async head(address: Address): Promise<Head> {
    const known = this.find(address)?.head;
    if (known) return known;
    const [stored] = await this.#hub.shelves.read<Head>(shelf('head', address.agent, address.key), 0, 1);
    return this.find(address)?.head ?? stored?.[1] ?? { length: 0, from: 1, tally: {} };
  }

  /** The keys of the agent's conversations: those that have work, and then up to a page of the rest. */
  async keys(agent: string): Promise<string[]> {
    const stored = (await this.#hub.shelves.below(shelf('head', agent), PAGE)).map((key): Key => JSON.parse(key));
    return [...new Set([...this.of(agent).map(({ key }) => key), ...stored])].filter((key) => typeof key === 'string');
  }

  /** Erases the transcript of one conversation, or those of all an agent's. */
  erase(agent: string, key?: Key): void {
    this.#hub.shelves.erase(shelf('transcript', agent, key));
    this.#hub.shelves.erase(shelf('head', agent, key));
  }

  addToInbox(conversation: Conversation, letter: Letter): void {
    this.#hub.shelves.add(shelf('inbox', conversation.agent, conversation.key), letter, letter.event.seq);
    conversation.waiting++;
  }

  async inbox({ agent, key }: Address, after: number, limit: number): Promise<Letter[]> {
    return (await this.#hub.shelves.read<Letter>(shelf('inbox', agent, key), after, limit)).map(([, letter]) => letter);
  }

  removeFromInbox({ agent, key }: Address, seq: number): void {
    this.#hub.shelves.remove(shelf('inbox', agent, key), seq);
  }

  /** Notes that the conversation is through with these events. */
  addStretch({ agent, key }: Address, letters: readonly Letter[], run?: string): void {
    if (letters.length === 0) return;
    const stretch: Stretch = { seqs: letters.map(({ event }) => event.seq), until: this.#hub.history.head, run };
    this.#hub.shelves.add(shelf('stretch', agent, key), stretch, stretch.until);
  }

  async stretches({ agent, key }: Address, after: number): Promise<Stretch[]> {
    const page = await this.#hub.shelves.read<Stretch>(shelf('stretch', agent, key), after, PAGE);
    return page.map(([, stretch]) => stretch);
  }

  eraseStretches({ agent, key }: Address): void {
    this.#hub.shelves.erase(shelf('stretch', agent, key));
  }

  /** With the events up to here gone, `forget` has nothing to find by the stretches that had ended. */
  expireStretches(seq: number): void {
    this.#hub.shelves.erase(['claude.stretch'], seq);
  }

  /** Returns the entry's place. */
  append(conversation: Talking, said: Said): number {
    const { agent, key, head } = conversation;
    const entry = { at: ++head.length, time: this.#hub.clock.now(), ...said };
    this.#hub.shelves.add(shelf('transcript', agent, key), entry, entry.at);
    if (said.kind === 'summary') {
      head.from = entry.at;
      this.#recent.set(conversation, []);
    }
    this.#recent.get(conversation)?.push(entry);
    this.save(conversation);
    return entry.at;
  }

  async transcript({ agent, key }: Address, after: number, limit: number): Promise<Entry[]> {
    const page = await this.#hub.shelves.read<Entry>(shelf('transcript', agent, key), after, limit);
    return page.map(([, entry]) => entry);
  }

  /** The entries from the last summary on. */
  async recent(conversation: Talking, signal: AbortSignal): Promise<Entry[]> {
    const { head } = conversation;
    const entries = this.#recent.get(conversation) ?? [];
    for (let last = entries.at(-1)?.at ?? head.from - 1; last < head.length; last = entries.at(-1)?.at as number) {
      const page = await this.transcript(conversation, last, PAGE);
      signal.throwIfAborted();
      if (page.length === 0) break;
      entries.push(...page);
    }
    this.#recent.set(conversation, entries);
    return entries;
  }

  #index(conversation: Conversation): void {
    const { agent } = conversation;
    this.#byAgent.set(agent, (this.#byAgent.get(agent) ?? new Set<Conversation>()).add(conversation));
  }
}
