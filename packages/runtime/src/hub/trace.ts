import type { DefinitionAddress } from '@troupe/core';
import type { Answer, Call, Checkpoint, Holder, Output, ResultMark } from '../protocol.js';
import type { RetentionOptions } from '../team-options.js';
import type { Ledger, Service } from './ledger.js';
import type { Entry } from './pending.js';
import type { Member } from './tree/member.js';

/** An agent's state is noted about this many times within what retention keeps. */
const BASES_PER_HISTORY = 8;

/** An output in the form in which two are compared. */
export type Deed =
  | { kind: 'publish'; type: string; json: string }
  | { kind: 'send'; to: string; type: string; json: string }
  | { kind: 'reply'; replyTo: string; json: string }
  | { kind: 'after' | 'every'; ms: number; type: string; json: string }
  | { kind: 'cancel'; id: string }
  | { kind: 'refusal'; seq: number; reason?: string }
  | { kind: 'done'; json?: string }
  | { kind: 'ask'; to: string; type: string; json: string }
  | { kind: 'spawn'; definition: string; json?: string }
  | { kind: 'once'; name: string };

/** What a replay needs, and the events alone do not tell. */
export type TraceNote = { agent: string } & (
  | {
      /** A point from which the agent can be replayed. With no `state`, a new agent begins there. */
      kind: 'base';
      cursor: number;
      state?: string;
      address: DefinitionAddress;
      spawned: boolean;
      inputJson?: string;
      subscribes: readonly string[];
      time: number;
    }
  /** A checkpoint in which something was made, passed over, or taken that was not mail. It covers the mail past
   * `after`, up to `cursor`. A deed that is a number is the event with that `seq`. */
  | { kind: 'steps'; after: number; cursor: number; result?: ResultMark; skipped?: number[]; deeds: (Deed | number)[] }
  | { kind: 'call'; origin: number; holder: Holder; name: string; deed: Deed; answer: Answer }
  /** The agent left, or lost its state. */
  | { kind: 'end'; cursor: number }
);

export function deedOf(made: Output | Exclude<Call, { kind: 'outcome' }>): Deed {
  switch (made.kind) {
    case 'event': {
      const { to, type, json } = made;
      return to === undefined ? { kind: 'publish', type, json } : { kind: 'send', to, type, json };
    }
    case 'reply':
      return { kind: 'reply', replyTo: made.replyTo, json: made.json };
    case 'timer':
      return { kind: made.repeats ? 'every' : 'after', ms: made.ms, type: made.type, json: made.json };
    case 'cancel':
      return { kind: 'cancel', id: made.id };
    case 'refusal':
      return { kind: 'refusal', seq: made.letter.event.seq, reason: made.error.code };
    case 'ask':
      return { kind: 'ask', to: made.to, type: made.type, json: made.json };
    case 'spawn':
      return { kind: 'spawn', definition: made.address.name, json: made.inputJson };
    case 'once':
      return { kind: 'once', name: made.name };
  }
}

/** Writes the notes for replay, as one row for each commit. A step that only changes state needs none. */
export class Trace implements Service {
  readonly #ledger: Ledger;
  readonly #retention: Required<RetentionOptions> | undefined;
  #notes: TraceNote[] = [];
  /** Those whose state has been noted in this stretch of the history. */
  #based = new WeakSet<Member>();
  #stretch = { bytes: 0, began: Date.now() };

  /** With no `retention` there is no `dir` to replay, and it writes nothing. */
  constructor(ledger: Ledger, retention: Required<RetentionOptions> | undefined) {
    this.#ledger = ledger;
    this.#retention = retention;
  }

  /** Call it before the checkpoint is applied. */
  before(member: Member, { passed, result }: Checkpoint): void {
    const { name: agent, state, mailbox, record } = member;
    if (!this.#retention || (state !== undefined && (this.#based.has(member) || (passed === 0 && !result)))) return;
    const { address, spawned, inputJson, subscribes } = record;
    this.#based.add(member);
    this.note({
      kind: 'base',
      agent,
      cursor: mailbox.cursor,
      state,
      address,
      spawned,
      inputJson,
      subscribes,
      time: Date.now(),
    });
  }

  /** `after` is the cursor of the checkpoint before. `seqs` has, for each output, the `seq` of the event that it became, if any. */
  steps(
    agent: string,
    after: number,
    { cursor, outputs = [], result, skipped, done }: Checkpoint,
    seqs: (number | undefined)[],
  ): void {
    if (!this.#retention) return;
    const deeds = outputs.map((output, index) => seqs[index] ?? deedOf(output));
    // What a callback made after its step was over has no place in the order of steps, and is left out of a replay.
    if (result?.kind === 'stray') deeds.shift();
    if (done) deeds.push({ kind: 'done', json: done.outputJson });
    const taken = result?.kind === 'stray' ? undefined : result;
    if (deeds.length > 0 || taken || skipped)
      this.note({ kind: 'steps', agent, after, cursor, result: taken, skipped, deeds });
  }

  note(note: TraceNote): void {
    if (!this.#retention) return;
    this.#notes.push(note);
    this.#ledger.touch();
  }

  committing(): void {
    if (this.#notes.length === 0) return;
    const text = JSON.stringify(this.#notes);
    this.#stretch.bytes += text.length;
    this.#ledger.note('trace', this.#ledger.head, text);
    this.#notes = [];
  }

  committed(entries: readonly Entry[]): void {
    if (!this.#retention) return;
    const { maxBytes, maxAgeMs } = this.#retention;
    for (const { bytes } of entries) this.#stretch.bytes += bytes;
    const { bytes, began } = this.#stretch;
    if (bytes < maxBytes / BASES_PER_HISTORY && Date.now() - began < maxAgeMs / BASES_PER_HISTORY) return;
    this.#based = new WeakSet();
    this.#stretch = { bytes: 0, began: Date.now() };
  }
}
