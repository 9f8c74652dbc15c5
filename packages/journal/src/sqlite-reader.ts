import type Database from 'libsql';
import { explain } from './failures.js';
import { scalar } from './format.js';
import type { JournalContents, JournalReader, MovableJournal, Note, Records, SizedHeader } from './journal.js';

type HeaderColumns = [seq: number, type: string, source: string, target: string | null, time: number, bytes: number];

export async function attempt<Result>(verb: Parameters<typeof explain>[1], file: string, work: () => Result) {
  try {
    return work();
  } catch (error) {
    throw explain(error, verb, file);
  }
}

/** Reads the journal in an open and migrated database. */
export function sqliteReader(
  database: Database.Database,
  file: string,
): JournalReader & Pick<MovableJournal, 'record'> {
  // One JSON text crosses from SQLite several times faster than as many rows would.
  const selectHeaders = database
    .prepare(`SELECT json_group_array(json_array(seq, type, source, target, time, bytes) ORDER BY seq) FROM
      (SELECT seq, type, source, target, time, octet_length(body) AS bytes FROM events
       WHERE seq > ? ORDER BY seq LIMIT ?)`)
    .raw();
  const selectBodies = database
    .prepare('SELECT seq, body FROM events WHERE seq IN (SELECT value FROM json_each(?))')
    .raw();
  const selectNotes = database
    .prepare(`SELECT seq, value FROM notes WHERE kind = ?1 AND seq > ?2 AND seq <=
      (SELECT max(seq) FROM (SELECT seq FROM notes WHERE kind = ?1 AND seq > ?2 ORDER BY seq LIMIT ?3))
      ORDER BY seq, id`)
    .raw();
  const selectRecord = database.prepare('SELECT value FROM records WHERE kind = ? AND key = ?').raw();

  function load(): JournalContents {
    const records: Records = new Map();
    const rows = database.prepare('SELECT kind, key, value FROM records').raw().all([]);
    for (const [kind, key, value] of rows as [string, string, string][]) {
      records.set(kind, (records.get(kind) ?? new Map<string, string>()).set(key, value));
    }
    const trimmed = scalar<number>(database, 'SELECT seq FROM trimmed');
    return { head: scalar<number | null>(database, 'SELECT max(seq) FROM events') ?? trimmed, trimmed, records };
  }

  function headers(after: number, limit: number): SizedHeader[] {
    const [[json]] = selectHeaders.all([after, limit]) as [[string]];
    const rows: HeaderColumns[] = JSON.parse(json);
    return rows.map(([seq, type, source, target, time, bytes]) => ({ seq, type, source, target, time, bytes }));
  }

  const read = <Result>(work: () => Result) => attempt('read', file, work);
  return {
    load: () => read(load),
    record: (kind, key) => read(() => (selectRecord.all([kind, key]) as [string][])[0]?.[0]),
    headers: (after, limit) => read(() => headers(after, limit)),
    bodies: (seqs) => read(() => new Map(selectBodies.all([JSON.stringify(seqs)]) as [number, string][])),
    notes: (kind, after, limit) => read(() => selectNotes.all([kind, after, limit]) as Note[]),
    close: async () => void database.close(),
  };
}
