import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { MIGRATIONS, migrate, readFormat, scalar } from '../src/format.js';
import { openJournal } from '../src/index.js';
import { closedAfterTest, expectToHold, row } from './contract.js';
import { scratchDir } from './scratch.js';

function withDatabase<Result>(file: string, work: (database: Database.Database) => Result): Result {
  const database = new Database(file);
  try {
    return work(database);
  } finally {
    database.close();
  }
}

describe('migrations', () => {
  const first = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('1')";
  const append = (text: string) => `UPDATE notes SET text = text || '${text}'`;
  const upgrade = (file: string, steps: string[]) =>
    withDatabase(file, (database) => migrate(database, readFormat(database, file, steps), steps));
  const contents = (file: string) =>
    withDatabase(file, (database) =>
      ['PRAGMA user_version', 'SELECT text FROM notes'].map((sql) => scalar(database, sql)),
    );

  test('a file gets the steps that it lacks, in order, and is not written once it has them all', () => {
    const file = join(scratchDir(), 'journal.db');
    const steps = [first, append('2'), append('3')];
    upgrade(file, [first]);
    upgrade(file, steps);
    expect(contents(file)).toEqual([3, '123']);
    const bytes = readFileSync(file);
    upgrade(file, steps);
    expect(readFileSync(file).equals(bytes)).toBe(true);
  });

  test('a step that fails undoes the steps before it', () => {
    const file = join(scratchDir(), 'journal.db');
    upgrade(file, [first]);
    expect(() => upgrade(file, [first, append('2'), 'DROP TABLE missing'])).toThrow('no such table');
    expect(contents(file)).toEqual([1, '1']);
  });
});

test('a journal of the first format opens', async () => {
  const dir = scratchDir();
  // Written out and not taken from the migrations, so that an edit of a released step is noticed.
  const dump = `PRAGMA application_id = 1416786021; PRAGMA user_version = 1;
    CREATE TABLE events (seq INTEGER PRIMARY KEY, type TEXT, source TEXT, target TEXT, time INTEGER, body TEXT);
    CREATE TABLE records (kind TEXT, key TEXT, value TEXT, UNIQUE (kind, key));
    INSERT INTO events VALUES (1, 'answer.given', 'outside', NULL, 0, '{"n":1}');
    INSERT INTO records VALUES ('cursor', 'meg', '1');`;
  withDatabase(join(dir, 'journal.db'), (database) => database.exec(dump));
  await expectToHold(closedAfterTest(await openJournal(dir)), [row(1)], [['cursor', 'meg', '1']]);
});

test('an empty file, as a crash at the very first start leaves it, becomes a journal', async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'journal.db'), '');
  await expectToHold(closedAfterTest(await openJournal(dir)), []);
});

const migrated = (steps: readonly string[], mode: string) => (file: string) =>
  withDatabase(file, (database) => {
    database.exec(`PRAGMA journal_mode = ${mode}`);
    migrate(database, 0, steps);
  });

const newer = [...MIGRATIONS, 'CREATE TABLE future (a)'];
const foreign = (file: string) => withDatabase(file, (database) => database.exec('CREATE TABLE recipes (name)'));

function cutShort(file: string): void {
  migrated(MIGRATIONS, 'WAL')(file);
  writeFileSync(file, readFileSync(file).subarray(0, 5000));
}

test.each([
  ['a newer journal', migrated(newer, 'WAL'), `reads up to format ${MIGRATIONS.length}. Upgrade Troupe.`],
  ['a newer journal with no write-ahead log', migrated(newer, 'DELETE'), `has format ${newer.length}`],
  ["another program's database", foreign, "another program's database"],
  ['a file that is no database', (file: string) => writeFileSync(file, 'tesseract '.repeat(500)), 'not a database'],
  ['a journal that is cut short', cutShort, 'malformed'],
])('%s is refused and left byte for byte, and the dir is not kept locked', async (_what, make, reason) => {
  const dir = scratchDir();
  const file = join(dir, 'journal.db');
  make(file);
  const bytes = readFileSync(file);
  const refusal = { code: 'JOURNAL_FAILED', message: expect.stringContaining(reason) };
  await expect(openJournal(dir)).rejects.toMatchObject(refusal);
  await expect(openJournal(dir)).rejects.toMatchObject(refusal);
  expect(readFileSync(file).equals(bytes)).toBe(true);
});
