import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { asTroupeError } from '@troupe/core';
import Database from 'libsql';
import { migrate, readFormat } from './format.js';
import type { Journal } from './journal.js';
import { lock } from './lock.js';
import { sqliteJournal } from './sqlite.js';

const FILE = 'journal.db';

function openFile(file: string, pragmas: string, label: string, release: () => void): Journal {
  let database: Database.Database | undefined;
  try {
    database = new Database(file);
    const format = readFormat(database, file);
    database.exec(`PRAGMA journal_mode = WAL; ${pragmas}`);
    migrate(database, format);
    return sqliteJournal(database, label, release);
  } catch (error) {
    database?.close();
    release();
    throw error;
  }
}

function openDurable(dir: string): Journal {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const file = join(dir, FILE);
  // `fullfsync` is what makes a sync reach the disk on macOS. Elsewhere it does nothing.
  return openFile(file, 'PRAGMA synchronous = FULL; PRAGMA fullfsync = ON', file, lock(dir));
}

function openTemporary(): Journal {
  const dir = mkdtempSync(join(tmpdir(), 'troupe-'));
  const journal = openFile(join(dir, FILE), 'PRAGMA synchronous = OFF', 'the temporary journal', () => {});
  // Removed while open, it leaves nothing behind even after a kill. Windows does not allow that.
  if (process.platform !== 'win32') rmSync(dir, { recursive: true });
  return journal;
}

/** Opens the journal in `dir`, where every commit is synced. With no `dir` it is a temporary file that is not. */
export async function openJournal(dir?: string): Promise<Journal> {
  try {
    return dir === undefined ? openTemporary() : openDurable(dir);
  } catch (error) {
    throw asTroupeError(error, 'JOURNAL_FAILED', `Could not open the journal in ${dir ?? tmpdir()}`);
  }
}
