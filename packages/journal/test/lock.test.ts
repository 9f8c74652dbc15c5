import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { openJournal } from '../src/index.js';
import { closedAfterTest, expectToHold, row } from './contract.js';
import { scratchDir } from './scratch.js';

function startWriter(dir: string): ChildProcess {
  const writer = fork(new URL('writer.ts', import.meta.url), [dir], { execArgv: ['--import', 'tsx'] });
  onTestFinished(() => void writer.kill('SIGKILL'));
  return writer;
}

const nextMessage = async (writer: ChildProcess) => (await once(writer, 'message'))[0];

const lockedBy = (pid?: number) => ({ code: 'DIR_LOCKED', message: expect.stringContaining(`by process ${pid}.`) });

test.each([
  ['closes its journal', (writer: ChildProcess) => writer.send('close'), 'message'],
  ['is killed', (writer: ChildProcess) => writer.kill('SIGKILL'), 'exit'],
])('a dir is refused until the process that has it %s, and then holds what that committed', async (_how, end, sign) => {
  const dir = scratchDir();
  const writer = startWriter(dir);
  expect(await nextMessage(writer)).toBe('open');
  await expect(openJournal(dir)).rejects.toMatchObject(lockedBy(writer.pid));
  end(writer);
  await once(writer, sign);
  await expectToHold(closedAfterTest(await openJournal(dir)), [], [['state', 'writer', 'was here']]);
});

// On POSIX, closing any descriptor of a file drops all of a process's locks on it.
test('a second try from the same process is refused, and does not let another process in', async () => {
  const dir = scratchDir();
  const journal = closedAfterTest(await openJournal(dir));
  await expect(openJournal(dir)).rejects.toMatchObject(lockedBy(process.pid));
  expect(await nextMessage(startWriter(dir))).toBe('DIR_LOCKED');
  await journal.commit({ events: [row(1)], records: [] });
  await expectToHold(journal, [row(1)]);
});
