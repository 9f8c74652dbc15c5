import { asTroupeError, type Letter, type Trail, type TroupeError } from '@troupe/core';
import type { Batch, Journal, Row } from '@troupe/journal';
import { type Deferred, deferred } from '../deferred.js';

/** An event before it has a number. */
export interface Draft {
  type: string;
  json: string;
  source: string;
  to?: string;
  /** The mailbox that it goes to, if that is not `to`. */
  target?: string;
  cause?: number;
  trail?: Trail;
  isAsk?: boolean;
}

export interface Entry extends Row {
  bytes: number;
}

/** The kinds of record that the hub keeps beside the events. */
export type RecordKind = 'agent' | 'cursor' | 'state' | 'timer' | 'answer' | 'window' | 'mark';

/** A record's text, `null` to delete it, or a function that gives the text at the moment of the commit. */
type RecordValue = string | null | (() => string);

/** What plugs into the one path that every event takes. */
export interface Service {
  /** An event of this type is about to get its number. */
  numbering?(type: string, time: number): void;
  /** What a service does here is committed together with the event. */
  numbered?(entry: Entry): void;
  /** The last moment to add records to the commit. */
  committing?(): void;
  committed?(entries: readonly Entry[]): void;
  failed?(error: TroupeError): void;
}

export const replyToOf = (seq: number): string => `ask-${seq}`;

export const letterOf = (body: string): Letter => JSON.parse(body);

/** The data is JSON already, so the letter is put together as text and the hub need not parse it. */
function bodyOf({ type, json, source, to, cause, trail, isAsk }: Draft, seq: number, time: number): string {
  let body = `{"event":{"seq":${seq},"type":${JSON.stringify(type)},"data":${json},"source":${JSON.stringify(source)}`;
  if (to !== undefined) body += `,"to":${JSON.stringify(to)}`;
  body += `,"time":${time}`;
  if (cause !== undefined) body += `,"cause":${cause}`;
  if (isAsk) body += `,"replyTo":"${replyToOf(seq)}"`;
  return trail ? `${body}},"trail":${JSON.stringify(trail)}}` : `${body}}}`;
}

/** Numbers events, and commits all that one turn of the event loop has done in one transaction. */
export class Ledger {
  /** The last `seq` given out. */
  head: number;
  /** The size of the events that wait for the next commit. */
  backlogBytes = 0;
  readonly #journal: Journal;
  readonly #services: Service[] = [];
  #entries: Entry[] = [];
  #records = new Map<RecordKind, Map<string, RecordValue>>();
  #next: Deferred | undefined;
  #running: Deferred | undefined;
  #failure: TroupeError | undefined;

  constructor(journal: Journal, head: number) {
    this.#journal = journal;
    this.head = head;
  }

  plug(service: Service): void {
    this.#services.push(service);
  }

  /** Whether all is committed and routed. */
  get quiet(): boolean {
    return !this.#next && !this.#running;
  }

  append(draft: Draft): Entry {
    const { type, source } = draft;
    const time = Date.now();
    for (const service of this.#services) service.numbering?.(type, time);
    const seq = ++this.head;
    const body = bodyOf(draft, seq, time);
    const entry = { seq, type, source, target: draft.target ?? draft.to ?? null, time, body, bytes: body.length };
    this.#entries.push(entry);
    this.backlogBytes += entry.bytes;
    this.#schedule();
    for (const service of this.#services) service.numbered?.(entry);
    return entry;
  }

  write(kind: RecordKind, key: string, value: RecordValue): void {
    const ofKind = this.#records.get(kind);
    if (ofKind) ofKind.set(key, value);
    else this.#records.set(kind, new Map([[key, value]]));
    this.#schedule();
  }

  /** Resolves when all that has been appended and written so far is committed and routed. */
  settled(): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    return (this.#next ?? this.#running)?.promise ?? Promise.resolve();
  }

  /** Runs `act` once all so far is committed, and never if that fails. */
  afterCommit(act: () => void): void {
    this.settled().then(act, () => {});
  }

  /** Takes no more. */
  seal(reason: TroupeError): void {
    this.#failure ??= reason;
    this.#next?.reject(reason);
  }

  #schedule(): void {
    if (this.#next) return;
    this.#next = deferred();
    if (!this.#running) setImmediate(() => this.#commit());
  }

  #takeBatch(): Batch & { events: Entry[] } {
    for (const service of this.#services) service.committing?.();
    const records: [string, string, string | null][] = [];
    for (const [kind, ofKind] of this.#records) {
      for (const [key, value] of ofKind) records.push([kind, key, typeof value === 'function' ? value() : value]);
    }
    const events = this.#entries;
    this.#entries = [];
    this.#records = new Map();
    this.backlogBytes = 0;
    return { events, records };
  }

  async #commit(): Promise<void> {
    if (this.#failure) return;
    const done = this.#next as Deferred;
    const batch = this.#takeBatch();
    this.#running = done;
    this.#next = undefined;
    try {
      await this.#journal.commit(batch);
    } catch (thrown) {
      const error = asTroupeError(thrown, 'JOURNAL_FAILED', 'Could not write to the journal');
      this.seal(error);
      done.reject(error);
      for (const service of this.#services) service.failed?.(error);
      return;
    }
    this.#running = undefined;
    if (this.#next) setImmediate(() => this.#commit());
    for (const service of this.#services) service.committed?.(batch.events);
    done.resolve();
  }
}
