import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TroupeError } from '@troupe/core';
import Database from 'libsql';

function holderOf(pidFile: string): string {
  try {
    return `process ${Number.parseInt(readFileSync(pidFile, 'utf8'), 10)}`;
  } catch {
    return 'another process';
  }
}

/**
 * Makes this the only writer of `dir`, and returns the way to let go. The lock is the operating system's, so it ends
 * with its holder. It has a connection of its own, because libsql keeps the locks of one that has prepared a statement.
 */
export function lock(dir: string): () => void {
  const pidFile = join(dir, 'writer.pid');
  const database = new Database(join(dir, 'writer.lock'));
  try {
    database.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    writeFileSync(pidFile, `${process.pid}\n`);
  } catch (error) {
    database.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    const message = `${dir} is in use by ${holderOf(pidFile)}. Close that team, or give this one another dir.`;
    throw new TroupeError('DIR_LOCKED', message, { cause: error });
  }
  return () => database.close();
}
