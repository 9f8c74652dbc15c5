import { findCircle, type HubAccess, type OpenAsk, OUTSIDE, TroupeError, type TroupeEvent } from '@troupe/core';
import type { Conversation } from './conversation.js';
import type { Store } from './store.js';

/** What takes no further ask while it waits: a conversation, or by its name an agent with handlers. */
type Waiter = Conversation | string;

const nameOf = (waiter: Waiter): string => (typeof waiter === 'string' ? waiter : waiter.agent);

/** Who waits on which conversation, and on whom each of those waits. */
export class Waits {
  readonly #hub: HubAccess;
  readonly #store: Store;
  /** By `replyTo`. */
  readonly #asked = new Map<string, Conversation>();

  constructor(hub: HubAccess, store: Store) {
    this.#hub = hub;
    this.#store = store;
    for (const conversation of store.all()) {
      for (const replyTo of conversation.turn?.asks ?? []) this.#asked.set(replyTo, conversation);
    }
  }

  /** Throws if the ask has come to a conversation that waits, perhaps through others, on the asker. */
  checkHeard(conversation: Conversation | undefined, { source, replyTo }: TroupeEvent): void {
    if (!conversation?.turn || replyTo === undefined || source === OUTSIDE) return;
    const ask = this.#hub.asks.from(source).find((open) => open.replyTo === replyTo);
    if (ask) this.#check(source, ask, conversation);
  }

  /** The same before an ask is made, when only an agent with handlers is known to be where it will wait. */
  checkAsk(from: string, ask: Omit<OpenAsk, 'replyTo'>): void {
    if (this.#asked.size > 0) this.#check(from, ask, ask.to);
  }

  note(conversation: Conversation, { source, replyTo }: TroupeEvent): void {
    if (replyTo !== undefined && source !== OUTSIDE) this.#asked.set(replyTo, conversation);
  }

  forget({ replyTo }: TroupeEvent): void {
    if (replyTo !== undefined) this.#asked.delete(replyTo);
  }

  /** Whether the ask's answer waits for a person or a budget. */
  holds(replyTo: string): boolean {
    return this.#asked.get(replyTo)?.turn?.waitsFor !== undefined;
  }

  asksOf(waiter: Waiter): OpenAsk[] {
    const isOurs = ({ blocks, cause }: OpenAsk) =>
      typeof waiter === 'string' ? blocks : cause !== undefined && cause === waiter.turn?.origin.event.seq;
    return this.#hub.asks.from(nameOf(waiter)).filter(isOurs);
  }

  #check(from: string, { blocks, cause }: Omit<OpenAsk, 'replyTo'>, asked: Waiter): void {
    const onward = (waiter: Waiter) => this.asksOf(waiter).map(({ replyTo, to }) => this.#asked.get(replyTo) ?? to);
    if (onward(asked).length === 0) return;
    const asker = blocks ? from : this.#store.of(from).find(({ turn }) => turn && turn.origin.event.seq === cause);
    const circle = asker && findCircle<Waiter>(asker, asked, onward);
    if (!circle) return;
    const advice = 'One of them is waiting for this very answer, so answer with what you have, or send and do not ask.';
    throw new TroupeError(
      'ASK_CIRCLE',
      `These agents would wait on each other: ${circle.map(nameOf).join(' -> ')}. ${advice}`,
    );
  }
}
