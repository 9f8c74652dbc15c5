import type { Header } from '@troupe/core';

/** An event as it is stored: what routing needs, beside the JSON of its letter. */
export interface Row extends Header {
  time: number;
  body: string;
}

export interface SizedHeader extends Header {
  bytes: number;
}

/** Text by kind and key. The journal does not know what the kinds mean. */
export type Records = Map<string, Map<string, string>>;

/** What one commit adds and changes. A record whose value is `null` is deleted. */
export interface Batch {
  events: readonly Row[];
  records: readonly (readonly [kind: string, key: string, value: string | null])[];
}

/** A team's ordered log of events, with the records that say where everything stands. It has one writer. */
export interface Journal {
  /** The last `seq` that was committed, and every record. */
  load(): Promise<{ head: number; records: Records }>;
  /** Stores all of the batch or none of it. */
  commit(batch: Batch): Promise<void>;
  /** The next `limit` events past `after`, in order and without their bodies. */
  headers(after: number, limit: number): Promise<SizedHeader[]>;
  /** The bodies of those of these events that the journal holds. */
  bodies(seqs: readonly number[]): Promise<Map<number, string>>;
  close(): Promise<void>;
}
