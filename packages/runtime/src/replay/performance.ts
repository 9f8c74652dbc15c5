import type { JournalReader } from '@troupe/journal';
import type { HostLink } from '../hub/threads/host-link.js';
import { type Deed, deedOf } from '../hub/trace.js';
import type { CallReport, Checkpoint, StartOrder } from '../protocol.js';
import { inWords, isSameDeed, type RecordedDeed, readDeeds } from './deeds.js';
import type { Life, NoteOf } from './lives.js';
import { RecordedCalls } from './recorded-calls.js';
import type { Stage } from './stage.js';

const LETTERS_PER_READ = 64;

/** Thrown at the first difference. `seq` is the event being handled, or 0. */
export class Parting extends Error {
  readonly seq: number;
  readonly recorded: string;
  readonly replayed: string;

  constructor(seq: number, recorded: string, replayed: string) {
    super(replayed);
    this.seq = seq;
    this.recorded = recorded;
    this.replayed = replayed;
  }
}

function* seqsOf({ mail }: Life): Generator<number> {
  for (let at = 0; at < mail.length; at += 2) {
    for (let offset = 0; offset < (mail[at + 1] as number); offset++) yield (mail[at] as number) + offset;
  }
}

/** Takes one agent through one life, a recorded checkpoint at a time, and compares what it does with the record. */
export class Performance {
  /** How many events it has finished. */
  events = 0;
  readonly #journal: JournalReader;
  readonly #stage: Stage;
  readonly #life: Life;
  readonly #timeoutMs: number;
  readonly #calls: RecordedCalls;
  readonly #mail: Generator<number>;
  #nextSeq: number | undefined;
  #expected: RecordedDeed[] = [];
  #matched = 0;
  /** The last call of an invoke that the record has no answer to. That is no difference if the invoke never ended. */
  #unanswered: Parting | undefined;
  #thread!: { link: HostLink; start: number };

  constructor(journal: JournalReader, stage: Stage, life: Life, timeoutMs: number) {
    this.#journal = journal;
    this.#stage = stage;
    this.#life = life;
    this.#timeoutMs = timeoutMs;
    this.#calls = new RecordedCalls(life.calls);
    this.#mail = seqsOf(life);
    this.#nextSeq = this.#mail.next().value;
  }

  /** Rejects with a `Parting` at the first difference. */
  async run(code: Pick<StartOrder, 'address' | 'inputJson'>): Promise<void> {
    const { agent: name, base, steps, end } = this.#life;
    const { state, cursor, time: replayTime } = base;
    const plain = { name, state, cursor, replayTime, stepTimeoutMs: Infinity, skips: [], newest: [] };
    this.#thread = this.#stage.begin({ ...plain, ...code, careful: [0, Infinity] });
    const [first] = steps;
    const began = state === undefined && first && first.cursor <= cursor && !first.result ? first : undefined;
    await this.#expect(began);
    const resumed = await this.#checkpoint(0);
    if (state === undefined) this.#compare(0, resumed);
    this.#checkAllDone(0);
    for (const note of steps.slice(began ? 1 : 0)) await this.#play(note);
    await this.#play({ kind: 'steps', agent: name, after: end, cursor: end, deeds: [] });
  }

  async #expect(note: NoteOf<'steps'> | undefined): Promise<void> {
    this.#expected = note?.deeds.length ? await readDeeds(this.#journal, note.deeds) : [];
    this.#matched = 0;
  }

  async #play(note: NoteOf<'steps'>): Promise<void> {
    const { link, start } = this.#thread;
    const { result, cursor } = note;
    // The checkpoints in which nothing was made have no note.
    await this.#feed(note.after, new Set());
    await this.#expect(note);
    if (result) {
      link.call((host) => host.replayResult(start, result));
      this.#compare(0, await this.#checkpoint(0));
    }
    this.#checkAllDone((await this.#feed(cursor, new Set(note.skipped))) ?? 0);
  }

  /** Has the agent take its mail up to `until`, and returns the `seq` of the last. */
  async #feed(until: number, skipped: ReadonlySet<number>): Promise<number | undefined> {
    const { link, start } = this.#thread;
    let last: number | undefined;
    while (this.#nextSeq !== undefined && this.#nextSeq <= until) {
      const seqs: number[] = [];
      for (
        ;
        this.#nextSeq !== undefined && this.#nextSeq <= until && seqs.length < LETTERS_PER_READ;
        this.#nextSeq = this.#mail.next().value
      ) {
        if (!skipped.has(this.#nextSeq)) seqs.push(this.#nextSeq);
      }
      const bodies = await this.#journal.bodies(seqs);
      link.post({
        kind: 'mail',
        letters: `[${seqs.map((seq) => bodies.get(seq)).join()}]`,
        picks: seqs.length > 0 ? [start, 0, seqs.length] : [],
      });
      for (const seq of seqs) {
        this.#compare(seq, await this.#checkpoint(seq));
        this.events++;
        last = seq;
      }
    }
    return last;
  }

  /** Answers the agent's calls until its step for `seq` has ended. */
  async #checkpoint(seq: number): Promise<Checkpoint> {
    for (;;) {
      const heard = await this.#stage.next(
        this.#unanswered && seq === 0 ? Math.min(this.#timeoutMs, 1000) : this.#timeoutMs,
      );
      if (heard.kind === 'checkpoint') return heard;
      if (heard.kind === 'call') this.#answer(heard);
      else if (heard.kind === 'silence' && seq === 0 && this.#unanswered) throw this.#unanswered;
      else {
        const error =
          heard.kind === 'failure' ? 'error' in heard.failure && heard.failure.error : 'error' in heard && heard.error;
        const replayed = error ? `fail: ${error.message}` : `not finish the step within ${this.#timeoutMs} ms`;
        const next = this.#expected[this.#matched];
        throw new Parting(seq, next && (next.cause ?? seq) <= seq ? inWords(next.deed) : 'finish the step', replayed);
      }
    }
  }

  #answer({ id, call, key }: CallReport): void {
    if (!key || call.kind === 'outcome') return;
    const { link, start } = this.#thread;
    const deed = deedOf(call);
    const ownStep = typeof key.holder === 'number';
    const recorded = this.#calls.take(key);
    if (recorded && isSameDeed(recorded.deed, deed)) {
      link.post({ kind: 'answer', start, id, answer: recorded.answer });
      return;
    }
    const parting = new Parting(
      key.origin,
      inWords((recorded ?? this.#calls.left(key.origin, ownStep))?.deed),
      inWords(deed),
    );
    if (recorded || ownStep) throw parting;
    this.#unanswered = parting;
  }

  #compare(seq: number, { outputs = [], done }: Checkpoint): void {
    const deeds: Deed[] = outputs.map(deedOf);
    if (done) deeds.push({ kind: 'done', json: done.outputJson });
    const omitted = this.#calls.left(seq, true);
    if (omitted && (seq > 0 || this.#life.base.state === undefined))
      throw new Parting(seq, inWords(omitted.deed), inWords(deeds[0]));
    for (const [index, deed] of deeds.entries()) {
      const next = this.#expected[this.#matched];
      const forThisStep = seq === 0 || (next?.cause ?? seq) === seq;
      const output = outputs[index];
      const at = seq || (output && 'cause' in output && output.cause?.seq) || 0;
      if (!next || !forThisStep || !isSameDeed(next.deed, deed)) {
        throw new Parting(at, inWords(forThisStep ? next?.deed : undefined), inWords(deed));
      }
      this.#matched++;
    }
    if (seq > 0 && this.#expected[this.#matched]?.cause === seq) this.#checkAllDone(seq);
  }

  #checkAllDone(seq: number): void {
    const next = this.#expected[this.#matched];
    if (next) throw new Parting(next.cause ?? seq, inWords(next.deed), 'nothing');
  }
}
