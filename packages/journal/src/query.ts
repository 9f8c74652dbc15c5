import type Database from 'libsql';
import { damaged } from './failures.js';

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/**
 * Prepares a query, which must select text as `CAST(… AS BLOB)` and gets it back as strings. libsql aborts the process
 * when it reads text that is not UTF-8, and one changed bit in the file is enough for that.
 */
export function query<Columns extends unknown[]>(
  database: Database.Database,
  file: string,
  sql: string,
): (...values: unknown[]) => Columns[] {
  const statement = database.prepare(sql).raw();
  function decode(column: unknown): unknown {
    if (!Buffer.isBuffer(column)) return column;
    try {
      return utf8.decode(column);
    } catch {
      throw damaged(file, 'it holds text that is not UTF-8');
    }
  }
  return (...values) => (statement.all(values) as unknown[][]).map((row) => row.map(decode) as Columns);
}
