import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { describe, expect, test } from 'vitest';
import { MIGRATIONS, migrate, readFormat, scalar } from '../src/format.js';
import { openJournal, readJournal } from '../src/index.js';
import { closedAfterTest, expectToHold, row, rows } from './contract.js';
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
    CREATE TABLE events (seq INTEGER PRIMARY KEY, type TEXT, source TEXT, target TEXT, time INTEGER, key TEXT, body TEXT);
    CREATE UNIQUE INDEX events_by_key ON events (key) WHERE key IS NOT NULL;
    CREATE TABLE records (kind TEXT, key TEXT, value TEXT, UNIQUE (kind, key));
    CREATE TABLE notes (id INTEGER PRIMARY KEY, kind TEXT, seq INTEGER, value TEXT);
    CREATE INDEX notes_by_seq ON notes (kind, seq);
    CREATE TABLE trimmed (seq INTEGER);
    INSERT INTO trimmed VALUES (0);
    INSERT INTO notes VALUES (1, 'kept', 1, 'noted');
    INSERT INTO events VALUES (1, 'answer.given', 'outside', NULL, 1800000000001, 'first', '{"n":1}');
    INSERT INTO records VALUES ('cursor', 'meg', '1');`;
  withDatabase(join(dir, 'journal.db'), (database) => database.exec(dump));
  const journal = closedAfterTest(await openJournal(dir));
  await expectToHold(journal, [row(1)], [['cursor', 'meg', '1']]);
  expect(await journal.keyed('first')).toBe('{"n":1}');
  expect(await journal.notes('kept', 0, 1)).toEqual([[1, 'noted']]);
});

test('a half-made journal, as a crash at the very first start leaves it, is made again', async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'journal.db.new'), 'SQLite format 3');
  await expectToHold(closedAfterTest(await openJournal(dir)), []);
});

const migrated = (steps: readonly string[], mode: string) => (file: string) =>
  withDatabase(file, (database) => {
    database.exec(`PRAGMA journal_mode = ${mode}`);
    migrate(database, 0, steps);
  });

const newer = [...MIGRATIONS, 'CREATE TABLE future (a)'];
const foreign = (file: string) => withDatabase(file, (database) => database.exec('CREATE TABLE recipes (name)'));

const PAGE = 4096;

/** A journal with many pages of events, whose bytes are then changed. */
const harmed = (harm: (bytes: Buffer) => Buffer) => async (file: string) => {
  const sound = scratchDir();
  const journal = await openJournal(sound);
  await journal.commit({ events: rows(1, 2000), records: [] });
  await journal.close();
  writeFileSync(file, harm(readFileSync(join(sound, 'journal.db'))));
};

test.each([
  ['a newer journal', migrated(newer, 'WAL'), `reads up to format ${MIGRATIONS.length}. Upgrade Troupe.`],
  ['a newer journal with no write-ahead log', migrated(newer, 'DELETE'), `has format ${newer.length}`],
  ["another program's database", foreign, "another program's database"],
  ['a file that is no database', (file: string) => writeFileSync(file, 'tesseract '.repeat(500)), 'not a database'],
  ['an empty file', harmed(() => Buffer.alloc(0)), 'it is empty'],
  ['a journal cut short in its first pages', harmed((bytes) => bytes.subarray(0, 5000)), 'malformed'],
  ['a journal without its last page', harmed((bytes) => bytes.subarray(0, -PAGE)), 'malformed'],
  ['a journal without the end of its last page', harmed((bytes) => bytes.subarray(0, -100)), 'is damaged'],
  ['a journal without its last byte', harmed((bytes) => bytes.subarray(0, -1)), 'is damaged'],
  ['a journal with a page of zeros', harmed((bytes) => bytes.fill(0, 12 * PAGE, 13 * PAGE)), 'is damaged'],
  ['a journal with a page of noise', harmed((bytes) => bytes.fill('noise', 12 * PAGE, 13 * PAGE)), 'is damaged'],
])('%s is refused and left byte for byte, and the dir is not kept locked', async (_what, make, reason) => {
  const dir = scratchDir();
  const file = join(dir, 'journal.db');
  await make(file);
  const bytes = readFileSync(file);
  const refusal = { code: 'JOURNAL_FAILED', message: expect.stringContaining(reason) };
  await expect(openJournal(dir)).rejects.toMatchObject(refusal);
  await expect(openJournal(dir)).rejects.toMatchObject(refusal);
  await expect(readJournal(dir)).rejects.toMatchObject(refusal);
  expect(readFileSync(file).equals(bytes)).toBe(true);
});

test('a changed byte that leaves text no longer UTF-8 is damage to whatever reads it, and ends no process', async () => {
  const [sound, dir] = [scratchDir(), scratchDir()];
  const first = await openJournal(sound);
  const event = { ...row(1), type: 'tesseract', body: '"tesseract"', key: 'k' };
  await first.commit({ events: [event], records: [['state', 'meg', 'tesseract']], notes: [['kept', 1, 'tesseract']] });
  await first.close();
  const bytes = readFileSync(join(sound, 'journal.db'), 'latin1');
  writeFileSync(join(dir, 'journal.db'), bytes.replaceAll('tesseract', 'tess\xffract'), 'latin1');
  const journal = closedAfterTest(await openJournal(dir));
  const reads = [
    journal.load(),
    journal.headers(0, 1),
    journal.bodies([1]),
    journal.notes('kept', 0, 1),
    journal.keyed('k'),
  ];
  const reason = { code: 'JOURNAL_FAILED', message: expect.stringContaining('is damaged') };
  expect(await Promise.allSettled(reads)).toMatchObject(reads.map(() => ({ reason })));
});
