import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openJournal, readJournal } from '../src/index.js';
import { closedAfterTest, expectToHold, row, rows } from './contract.js';
import { scratchDir } from './scratch.js';

test('reading a closed journal changes no byte of it', async () => {
  const dir = scratchDir();
  const journal = await openJournal(dir);
  await journal.commit({ events: rows(1, 3), records: [] });
  await journal.close();
  const bytes = readFileSync(join(dir, 'journal.db'));
  const reader = await readJournal(dir);
  await expectToHold(reader, rows(1, 3));
  await reader.close();
  expect(readFileSync(join(dir, 'journal.db')).equals(bytes)).toBe(true);
});

test('a reader sees the journal as it was on opening, while a writer adds to it, trims it and closes', async () => {
  const dir = scratchDir();
  const journal = closedAfterTest(await openJournal(dir));
  await journal.commit({ events: rows(1, 3), records: [] });
  const reader = closedAfterTest(await readJournal(dir));
  await journal.commit({ events: rows(4, 3), records: [['state', 'meg', 'new']], trim: { seq: 2, kinds: [] } });
  await expectToHold(reader, rows(1, 3));
  await journal.close();
  await expectToHold(reader, rows(1, 3));
  expect(await closedAfterTest(await openJournal(dir)).load()).toMatchObject({ head: 6, trimmed: 2 });
});

test('what a rewrite replaces while a reader is open leaves the files with the first commit after that', async () => {
  const dir = scratchDir();
  const journal = closedAfterTest(await openJournal(dir));
  const isOnDisk = () => readdirSync(dir).some((name) => readFileSync(join(dir, name)).includes('tesseract'));
  await journal.commit({ events: [row(1, { body: '"tesseract"' })], records: [] });
  const reader = await readJournal(dir);
  await journal.commit({ events: [], records: [], rewrites: [[1, 'null']] });
  await reader.close();
  await journal.commit({ events: [row(2)], records: [] });
  expect(isOnDisk()).toBe(false);
});

test('reading a dir with no journal is refused, and makes none', async () => {
  const dir = scratchDir();
  await expect(readJournal(dir)).rejects.toMatchObject({
    code: 'JOURNAL_FAILED',
    message: expect.stringContaining(dir),
  });
  expect(readdirSync(dir)).toEqual([]);
});
