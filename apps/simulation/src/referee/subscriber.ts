import type { TroupeEvent } from '@troupe/core';
import type { Outcome } from '../outcome.js';

/** A durable subscriber to `a.*` misses nothing, and hears again only what lies past its committed place. */
export class Subscriber {
  readonly #outcome: Outcome;
  readonly #owed: number[] = [];
  #stored = 0;
  /** The last event that the listener has finished, or that this process goes on from. */
  #place = 0;

  constructor(outcome: Outcome) {
    this.#outcome = outcome;
  }

  /** The next event that it is owed. */
  get next(): number | undefined {
    return this.#owed.find((seq) => seq > this.#place);
  }

  see({ type, seq, to }: TroupeEvent): void {
    if (to === undefined && type.startsWith('a.')) this.#owed.push(seq);
  }

  reopened(): void {
    this.#place = this.#stored;
  }

  finished(seq: number): void {
    if (seq !== this.next)
      this.#outcome.fail('Durable subscriber', `it has heard #${seq}, and was owed #${this.next}.`);
    this.#place = seq;
  }

  stored(cursor: number): void {
    const { next = Number.POSITIVE_INFINITY } = this;
    if (cursor >= next)
      this.#outcome.fail('Durable subscriber', `its place is past #${next}, which it has not finished.`);
    this.#stored = cursor;
  }
}
