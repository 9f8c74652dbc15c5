import { type Cause, causeOf, type Origin } from '@troupe/core';
import type { CallKey, Holder, Output } from '../protocol.js';

/** A step or an invoked promise: what acts on an agent's behalf, and whose outputs leave together when it ends. */
export class Scope {
  readonly start: number;
  /** The event that is charged if it fails, or 0. */
  readonly seq: number;
  readonly origin: Origin | undefined;
  /** Set if it runs again after a crash, so that the answers to its calls are worth recording. */
  readonly holder: Holder | undefined;
  status: 'open' | 'ended' | 'cancelled' = 'open';
  outputs: Output[] | undefined;
  bytes = 0;
  untraced: true | undefined;
  /** Its number on this thread, if it has a span. It is only declared, so that other scopes are no larger for it. */
  declare work?: number;
  #sentTo: Set<string> | undefined;
  #callCounts: Map<string, number> | undefined;

  constructor(start: number, seq: number, origin?: Origin, holder?: Holder) {
    this.start = start;
    this.seq = seq;
    this.origin = origin;
    this.holder = holder;
  }

  /** The cause of what it makes. An origin with no `seq` only passes on an ask to answer. */
  get cause(): Cause | undefined {
    if (!this.origin?.event.seq) return undefined;
    if (this.status !== 'open') return { ...causeOf(this.origin), detached: true };
    return this.work === undefined ? causeOf(this.origin) : { ...causeOf(this.origin), work: this.work };
  }

  add(output: Output): void {
    this.outputs ??= [];
    this.outputs.push(output);
    this.bytes += sizeOf(output);
    if (output.kind === 'event' && output.to !== undefined) {
      this.#sentTo ??= new Set();
      this.#sentTo.add(output.to);
    }
  }

  hasSentTo(agent: string): boolean {
    return this.#sentTo?.has(agent) ?? false;
  }

  /** For the step of a dead letter that was retried: the `seq` that the event first had. */
  get retryOf(): number | undefined {
    return typeof this.holder === 'number' ? this.origin?.trail?.retryOf : undefined;
  }

  /** A key that is the same each time the scope runs, if it makes the calls of that name in the same order. */
  keyFor(name: string): CallKey | undefined {
    if (this.status !== 'open' || this.holder === undefined) return undefined;
    this.#callCounts ??= new Map();
    const count = (this.#callCounts.get(name) ?? 0) + 1;
    this.#callCounts.set(name, count);
    return {
      holder: this.holder,
      name: `${name}#${count}`,
      origin: this.origin?.event.seq ?? 0,
      untraced: this.untraced,
    };
  }

  /** Has the next call of that name get this key again, unless another has been made since. */
  giveBack(name: string, key: CallKey): void {
    const count = this.#callCounts?.get(name) ?? 0;
    if (key.name === `${name}#${count}`) this.#callCounts?.set(name, count - 1);
  }
}

const OUTPUT_OVERHEAD = 200;

/** Roughly the memory that an output takes while it waits. */
export function sizeOf(output: Output): number {
  return OUTPUT_OVERHEAD + ('json' in output ? output.json.length : 0);
}
