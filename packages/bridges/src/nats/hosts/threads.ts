import {
  type FromMachine,
  type LocalMachine,
  retire,
  type Thread,
  type ThreadSettings,
  type ToMachine,
} from '@troupe/runtime/for-bridges';
import type { NatsLine } from './line.js';

const OBSERVE_EVERY_MS = 5;

type Order = Extract<ToMachine, { kind: 'open' | 'post' | 'evict' | 'end' | 'observe' }>;

/** The threads that one hub has on this machine. What they and the hub say to each other is passed on as it is. */
export class LentThreads {
  readonly #machine: LocalMachine;
  readonly #line: NatsLine<FromMachine, ToMachine>;
  readonly #threads = new Map<number, Thread>();
  /** What the hub was last told that each runs. */
  readonly #told = new WeakMap<Thread, number>();
  #observer: NodeJS.Timeout | undefined;
  #observeUntil = 0;

  constructor(machine: LocalMachine, line: NatsLine<FromMachine, ToMachine>) {
    this.#machine = machine;
    this.#line = line;
  }

  obey(order: Order): void {
    const thread = 'link' in order ? this.#threads.get(order.link) : undefined;
    switch (order.kind) {
      case 'open':
        this.#open(order.link, order.settings);
        break;
      case 'post':
        thread?.post(order.message);
        break;
      case 'evict':
        thread?.evict(order.start, order.error);
        break;
      case 'end':
        if (thread) retire(thread);
        break;
      case 'observe':
        this.#observeUntil = Math.max(this.#observeUntil, performance.now() + order.ms);
        this.#observer ??= setInterval(() => this.#observe(), OBSERVE_EVERY_MS);
        break;
      default:
        order satisfies never;
    }
  }

  end(): void {
    clearInterval(this.#observer);
    for (const thread of this.#threads.values()) thread.end();
  }

  #open(link: number, settings: ThreadSettings): void {
    const line = this.#line;
    const receipts = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const giveReceipt = () => {
      Atomics.add(receipts, 0, 1);
      Atomics.notify(receipts, 0);
    };
    const thread = this.#machine.startThread(
      { ...settings, receipts: receipts.buffer },
      {
        message(message) {
          line.send({ kind: 'posted', link, message });
          if (message.kind === 'entered') line.flush().then(giveReceipt);
        },
        ended: (loss) => {
          this.#threads.delete(link);
          if (loss) line.send({ kind: 'lost', link, loss });
        },
      },
    );
    this.#threads.set(link, thread);
  }

  #observe(): void {
    const over = performance.now() > this.#observeUntil;
    for (const [link, thread] of this.#threads) {
      const start = over ? 0 : thread.running;
      if (start !== (this.#told.get(thread) ?? 0)) this.#line.send({ kind: 'running', link, start });
      this.#told.set(thread, start);
    }
    if (!over) return;
    clearInterval(this.#observer);
    this.#observer = undefined;
  }
}
