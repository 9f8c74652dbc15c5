import type { TroupeEvent, Untyped } from '@troupe/core';
import type { Outcome } from '../outcome.js';
import type { Life } from './life.js';

/** Checks what steps wait for: a step that runs again gets the recorded answers, and repeats no finished work. */
export class Calls {
  readonly #outcome: Outcome;
  readonly #lives: ReadonlyMap<string, Life>;
  /** These three are by agent and step. */
  readonly #keys = new Map<string, string>();
  readonly #attempts = new Map<string, Set<number>>();
  readonly #answers = new Map<string, string>();
  /** By the `seq` of the ask. */
  readonly #replies = new Map<number, Untyped>();

  constructor(outcome: Outcome, lives: ReadonlyMap<string, Life>) {
    this.#outcome = outcome;
    this.#lives = lives;
  }

  reply({ data }: TroupeEvent): void {
    if (this.#replies.has(data.of)) this.#outcome.fail('Once', `the ask #${data.of} has two replies.`);
    this.#replies.set(data.of, data);
  }

  /** An asker has got this, for the question with that `id`. */
  replied(id: number, { of, about }: Untyped): void {
    if (!this.#replies.has(of)) this.#outcome.fail('Committed first', `the reply to #${of} is not committed.`);
    if (about !== id) this.#outcome.fail('Once', `the reply to #${of} has reached another asker.`);
  }

  working(agent: string, seq: number, key: string, attempt: number): void {
    const outcome = this.#outcome;
    const step = `${agent} ${seq}`;
    const what = `the once of "${agent}" for #${seq}`;
    const life = this.#lives.get(agent);
    const earlier = life?.unread.find((event) => event.seq < seq);
    if (earlier) outcome.fail('Committed first', `${what} has begun before its step for #${earlier.seq} is committed.`);
    if (this.#answers.has(step)) outcome.fail('Once', `${what} has finished, and begins again.`);
    if ((this.#keys.get(step) ?? key) !== key) outcome.fail('Once', `${what} has had two idempotency keys.`);
    const attempts = this.#attempts.get(step) ?? new Set();
    if (attempts.has(attempt)) outcome.fail('Once', `${what} has had two attempts numbered ${attempt}.`);
    this.#attempts.set(step, attempts.add(attempt));
    this.#keys.set(step, key);
  }

  answered(agent: string, seq: number, call: string, answer: unknown): void {
    const step = `${agent} ${seq}`;
    const [earlier, text] = [this.#answers.get(step), JSON.stringify(answer)];
    if (call === 'ask') this.replied(seq, answer);
    this.#answers.set(step, text);
    if (earlier === undefined) return;
    this.#outcome.count('calls made again');
    // An agent that starts afresh keeps only its outside work.
    const life = this.#lives.get(agent);
    if (earlier === text || (call !== 'once' && (!life || life.wasReset))) return;
    this.#outcome.fail('Once', `the ${call} of "${agent}" for #${seq} gave ${earlier}, and then ${text}.`);
  }
}
