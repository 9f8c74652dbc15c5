import type Database from 'libsql';
import { bulkInsert } from './bulk-insert.js';
import type { Row } from './journal.js';

const RUN = 32;

/** Whether the `RUN` events from `at` on have consecutive numbers, no keys, and one type, source and target. */
function isRun(events: readonly Row[], at: number): boolean {
  const { seq, type, source, target } = events[at] as Row;
  if (events[at + RUN - 1]?.seq !== seq + RUN - 1) return false;
  for (let index = at; index < at + RUN; index++) {
    const row = events[index] as Row;
    if (row.type !== type || row.source !== source || row.target !== target || row.key !== undefined) return false;
  }
  return true;
}

/** Binding a value costs as much as storing it, so what a run of events has in common is bound once. */
export function eventInsert(database: Database.Database): (events: readonly Row[]) => void {
  const insertMixed = bulkInsert(database, 7, (values) => `INSERT INTO events VALUES ${values}`);
  const rows = Array.from({ length: RUN }, (_, n) => `(?1 + ${n}, ?2, ?3, ?4, ?${5 + 2 * n}, NULL, ?${6 + 2 * n})`);
  const insertRun = database.prepare(`INSERT INTO events VALUES ${rows.join()}`);
  return (events) => {
    const mixed: unknown[] = [];
    for (let at = 0; at < events.length; ) {
      const { seq, type, source, target, time, key = null, body } = events[at] as Row;
      if (!isRun(events, at)) {
        mixed.push(seq, type, source, target, time, key, body);
        at++;
        continue;
      }
      // SQLite fills its pages only with rows that come in order.
      insertMixed(mixed.splice(0));
      const values: unknown[] = [seq, type, source, target];
      for (const row of events.slice(at, at + RUN)) values.push(row.time, row.body);
      insertRun.run(values);
      at += RUN;
    }
    insertMixed(mixed);
  };
}
