// What has happened to each ticket, in the service's own database. libsql is safe here, on the main thread, and its
// locks are the operating system's, so two processes may have the file open during a deploy.
import Database from 'libsql';
import type { TroupeEvent } from 'troupe';

export type Entry = Pick<TroupeEvent, 'seq' | 'time' | 'type' | 'data'>;
export type History = ReturnType<typeof openHistory>;

const SCHEMA = `
  PRAGMA busy_timeout = 5000;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  CREATE TABLE IF NOT EXISTS history (ticket TEXT, seq INTEGER, entry TEXT, PRIMARY KEY (ticket, seq)) WITHOUT ROWID;`;

export function openHistory(file: string) {
  const database = new Database(file);
  database.exec(SCHEMA);
  const insert = database.prepare('INSERT INTO history VALUES (?, ?, ?) ON CONFLICT DO NOTHING');
  const select = database.prepare('SELECT entry FROM history WHERE ticket = ? AND seq > ? ORDER BY seq');
  return {
    /** After a crash a durable subscription may give an event again. Its `seq` tells, and the result is false. */
    save: ({ seq, time, type, data }: Entry): boolean =>
      insert.run([data.ticket, seq, JSON.stringify({ seq, time, type, data })]).changes > 0,
    of: (ticket: string, after = 0): Entry[] =>
      (select.all([ticket, after]) as { entry: string }[]).map(({ entry }) => JSON.parse(entry)),
    close: () => void database.close(),
  };
}
