import type { Letter } from '@troupe/core';
import type { StartOrder } from '../protocol.js';
import { Queue } from '../queue.js';

interface Stretch {
  /** Shared with every agent on the thread that got some of the same batch. */
  letters: readonly Letter[];
  next: number;
  end: number;
}

/** The part of an agent's mailbox that its host holds. */
export class Inbox {
  readonly #stretches = new Queue<Stretch>();
  #skips: readonly number[];
  #taken = 0;
  #newest: Map<string, number> | undefined;

  constructor({ skips, newest }: Pick<StartOrder, 'skips' | 'newest'>) {
    this.#skips = skips;
    if (newest.length > 0) this.#newest = new Map(newest);
  }

  add(letters: readonly Letter[], index: number, count: number): void {
    this.#stretches.push({ letters, next: index, end: index + count });
  }

  noteNewest(type: string, seq: number): void {
    this.#newest ??= new Map();
    this.#newest.set(type, seq);
  }

  get first(): Letter | undefined {
    const stretch = this.#stretches.first;
    return stretch?.letters[stretch.next];
  }

  dropFirst(): void {
    const stretch = this.#stretches.first as Stretch;
    this.#taken = (stretch.letters[stretch.next] as Letter).event.seq;
    if (++stretch.next === stretch.end) this.#stretches.shift();
  }

  /** Returns whether it is too late. */
  passOver(seq: number): boolean {
    this.#skips = [...this.#skips, seq].filter((skip) => skip > this.#taken);
    return seq <= this.#taken;
  }

  /** Whether the event is a dead letter already, or has a newer one behind it. Someone waits on an ask, so it stays. */
  passesOver({ event }: Letter): boolean {
    if (this.#skips.length > 0 && this.#skips.includes(event.seq)) return true;
    return this.#newest !== undefined && event.replyTo === undefined && (this.#newest.get(event.type) ?? 0) > event.seq;
  }
}
