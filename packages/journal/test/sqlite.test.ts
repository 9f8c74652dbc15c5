import { copyFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openJournal } from '../src/index.js';
import { closedAfterTest, expectToHold, rows, testJournalContract } from './contract.js';
import { scratchDir } from './scratch.js';

const posix = process.platform !== 'win32';

describe('in a dir', () => {
  function newPlace() {
    const dir = scratchDir();
    return () => openJournal(dir);
  }

  testJournalContract(newPlace, { durable: true });

  test.runIf(posix)('a dir that is missing is made, for its owner alone', async () => {
    const dir = join(scratchDir(), 'teams', "Meg's 100% team?");
    closedAfterTest(await openJournal(dir));
    expect(statSync(dir).mode & 0o777).toBe(0o700);
    expect(readdirSync(dir)).toContain('journal.db');
  });

  test('a file in place of the dir is refused by name', async () => {
    const file = join(scratchDir(), 'notes.txt');
    writeFileSync(file, 'notes');
    const message = expect.stringContaining(file);
    await expect(openJournal(file)).rejects.toMatchObject({ code: 'JOURNAL_FAILED', message });
  });

  test('after a close, a copy of journal.db alone holds everything', async () => {
    const [dir, backup] = [scratchDir(), scratchDir()];
    const journal = await openJournal(dir);
    await journal.commit({ events: rows(1, 3), records: [] });
    await journal.close();
    copyFileSync(join(dir, 'journal.db'), join(backup, 'journal.db'));
    await expectToHold(closedAfterTest(await openJournal(backup)), rows(1, 3));
  });
});

describe('with no dir', () => {
  testJournalContract(() => openJournal, { durable: false });

  test.runIf(posix)('two journals share nothing, and leave no file even while they are open', async () => {
    const temporary = scratchDir();
    vi.stubEnv('TMPDIR', temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    const [first, second] = [closedAfterTest(await openJournal()), closedAfterTest(await openJournal())];
    await first.commit({ events: rows(1, 3), records: [] });
    await expectToHold(second, []);
    expect(readdirSync(temporary)).toEqual([]);
  });
});
