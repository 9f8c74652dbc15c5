import { world } from './world/world.js';

/** The promises, by the names that failures begin with. */
export type Rule =
  | 'Once'
  | 'In order'
  | 'Nothing vanishes'
  | 'Committed first'
  | 'Contained'
  | 'Bounded'
  | 'Paused'
  | 'Supervision'
  | 'Timers'
  | 'Windows'
  | 'Board'
  | 'Durable subscriber'
  | 'Rest'
  | 'No surprise';

/** What came of a seed. */
export class Outcome {
  failure: string | undefined;
  readonly counts = new Map<string, number>();
  /** Present when a trace is wanted. Nothing that is done for it may draw a random number. */
  readonly trace: ((text: string) => void) | undefined;
  #hash = 0;

  constructor(print: ((line: string) => void) | undefined) {
    this.trace = print && ((text) => print(`${world.now.toFixed(1).padStart(9)} ms  ${text}`));
  }

  /** The same for two runs only if they made the same commits at the same moments. */
  get fingerprint(): string {
    return (this.#hash >>> 0).toString(16).padStart(8, '0');
  }

  mix(number: number): void {
    this.#hash = Math.imul(this.#hash ^ number, 0x01000193) + 1;
  }

  count(name: string, number = 1): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + number);
  }

  fail(rule: Rule, what: string): void {
    this.failure ??= `${rule}: ${what}`;
    world.stop();
  }
}
