import { setImmediate as nextTurn } from 'node:timers/promises';
import { deepFreeze, type Letter, messageOf, type TroupeEvent } from '@troupe/core';
import type { Logger } from 'pino';
import { Queue } from '../../queue.js';
import type { Ledger } from '../ledger.js';
import type { CatchUp } from './catch-up.js';
import { Mailbox } from './mailbox.js';
import type { Delivery, Parcel } from './parcel.js';
import type { Router } from './router.js';

/** Listeners run on the hub's thread, so they give way after this long. */
const SLICE_MS = 4;

interface Subscriber {
  mailbox: Mailbox;
  listener: (event: TroupeEvent) => unknown;
  events: Queue<TroupeEvent>;
  phase: 'idle' | 'calling' | 'awaiting';
}

interface Parts {
  ledger: Ledger;
  router: Router;
  catchUp: CatchUp;
  log: Logger;
}

/** The user's own listeners. Each has a mailbox as an agent has, so a slow one falls behind on disk. */
export class Subscribers {
  readonly #parts: Parts;
  readonly #parcel: Parcel;
  readonly #byReader = new Map<number, Subscriber>();
  #lastReader = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#parcel = parts.router.parcel((delivery) => this.#receive(delivery));
  }

  add(pattern: string, listener: Subscriber['listener']): () => void {
    const { ledger, router } = this.#parts;
    const reader = ++this.#lastReader;
    const mailbox = new Mailbox(undefined, [pattern], ledger.head, []);
    mailbox.connect({ parcel: this.#parcel, reader });
    router.add(mailbox);
    this.#byReader.set(reader, { mailbox, listener, events: new Queue(), phase: 'idle' });
    return () => {
      this.#byReader.delete(reader);
      router.remove(mailbox);
    };
  }

  /** Whether a listener has yet to be called with some event. With `patient`, one that is being awaited counts too. */
  behind(patient: boolean): boolean {
    for (const { mailbox, phase } of this.#byReader.values()) {
      if (mailbox.depth > 0 && (patient || phase !== 'awaiting')) return true;
    }
    return false;
  }

  clear(): void {
    for (const { mailbox } of this.#byReader.values()) this.#parts.router.remove(mailbox);
    this.#byReader.clear();
  }

  #receive(delivery: Delivery): void {
    if (delivery.kind !== 'mail') return;
    const letters: Letter[] = deepFreeze(JSON.parse(delivery.letters));
    for (let at = 0; at < delivery.picks.length; at += 3) {
      const [reader, index, count] = delivery.picks.slice(at, at + 3) as [number, number, number];
      const subscriber = this.#byReader.get(reader);
      if (!subscriber) continue;
      for (const { event } of letters.slice(index, index + count)) subscriber.events.push(event);
      if (subscriber.phase !== 'idle') continue;
      subscriber.phase = 'calling';
      // The user's code never runs in the middle of routing.
      queueMicrotask(() => this.#serve(subscriber));
    }
  }

  async #serve(subscriber: Subscriber): Promise<void> {
    const { mailbox, events, listener } = subscriber;
    let deadline = performance.now() + SLICE_MS;
    while (events.length > 0 && mailbox.outlet) {
      const event = events.shift() as TroupeEvent;
      try {
        const result = listener(event) as PromiseLike<unknown> | undefined;
        if (typeof result?.then === 'function') {
          subscriber.phase = 'awaiting';
          await result;
        }
      } catch (err) {
        this.#parts.log.error({ err, seq: event.seq }, `A subscriber to "${event.type}" threw: ${messageOf(err)}`);
      }
      subscriber.phase = 'calling';
      mailbox.pass(event.seq, 1);
      if (performance.now() < deadline) continue;
      await nextTurn();
      deadline = performance.now() + SLICE_MS;
    }
    subscriber.phase = 'idle';
    this.#parts.catchUp.offer(mailbox);
  }
}
