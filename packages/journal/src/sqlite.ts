import { asTroupeError } from '@troupe/core';
import type Database from 'libsql';
import { bulkInsert } from './bulk-insert.js';
import { scalar, transact } from './format.js';
import type { Batch, Journal, Records, SizedHeader } from './journal.js';

type HeaderColumns = [seq: number, type: string, source: string, target: string | null, bytes: number];

/** The journal on an open and migrated database. `release` runs after the database is closed. */
export function sqliteJournal(database: Database.Database, label: string, release: () => void): Journal {
  const insertEvents = bulkInsert(database, 6, (values) => `INSERT INTO events VALUES ${values}`);
  const putRecords = bulkInsert(
    database,
    3,
    (values) => `INSERT INTO records VALUES ${values} ON CONFLICT (kind, key) DO UPDATE SET value = excluded.value`,
  );
  const deleteRecord = database.prepare('DELETE FROM records WHERE kind = ? AND key = ?');
  // One JSON text crosses from SQLite several times faster than as many rows would.
  const selectHeaders = database
    .prepare(`SELECT json_group_array(json_array(seq, type, source, target, bytes) ORDER BY seq) FROM
      (SELECT seq, type, source, target, octet_length(body) AS bytes FROM events WHERE seq > ? ORDER BY seq LIMIT ?)`)
    .raw();
  const selectBodies = database
    .prepare('SELECT seq, body FROM events WHERE seq IN (SELECT value FROM json_each(?))')
    .raw();

  async function attempt<Result>(verb: string, work: () => Result): Promise<Result> {
    try {
      return work();
    } catch (error) {
      throw asTroupeError(error, 'JOURNAL_FAILED', `Could not ${verb} ${label}`);
    }
  }

  function load(): { head: number; records: Records } {
    const records: Records = new Map();
    const rows = database.prepare('SELECT kind, key, value FROM records').raw().all([]);
    for (const [kind, key, value] of rows as [string, string, string][]) {
      records.set(kind, (records.get(kind) ?? new Map<string, string>()).set(key, value));
    }
    return { head: scalar(database, 'SELECT coalesce(max(seq), 0) FROM events'), records };
  }

  function write({ events, records }: Batch): void {
    const eventValues: unknown[] = [];
    for (const { seq, type, source, target, time, body } of events) {
      eventValues.push(seq, type, source, target, time, body);
    }
    insertEvents(eventValues);
    const recordValues: unknown[] = [];
    for (const [kind, key, value] of records) {
      if (value === null) deleteRecord.run([kind, key]);
      else recordValues.push(kind, key, value);
    }
    putRecords(recordValues);
  }

  function headers(after: number, limit: number): SizedHeader[] {
    const [[json]] = selectHeaders.all([after, limit]) as [[string]];
    const rows: HeaderColumns[] = JSON.parse(json);
    return rows.map(([seq, type, source, target, bytes]) => ({ seq, type, source, target, bytes }));
  }

  function close(): void {
    try {
      // SQLite would do this on closing, but libsql puts the real close off until its statements are collected.
      database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      database.close();
      release();
    }
  }

  return {
    load: () => attempt('read', load),
    commit: (batch) => attempt('write to', () => transact(database, () => write(batch))),
    headers: (after, limit) => attempt('read', () => headers(after, limit)),
    bodies: (seqs) => attempt('read', () => new Map(selectBodies.all([JSON.stringify(seqs)]) as [number, string][])),
    close: () => attempt('close', close),
  };
}
