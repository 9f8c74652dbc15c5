import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startTeam } from 'troupe';
import { expect, onTestFinished, test, vi } from 'vitest';
import definition from './fixtures/reloaded-team.js';
import { refusal, tempDir } from './harness.js';

const FILE = fileURLToPath(new URL('fixtures/reloaded-team.js', import.meta.url));

async function start(given, options) {
  const team = await startTeam(given, options);
  onTestFinished(() => team.close({ drainMs: 0 }));
  return team;
}

test('a module that is run again gets the team that runs, and takes over its durable subscription', async () => {
  vi.stubEnv('RELOADED_DIR', tempDir());
  const first = await import('./fixtures/reloaded-app.js');
  onTestFinished(() => first.team.close());
  await first.team.publish('note', { n: 1 });
  await expect.poll(() => first.saved).toEqual([1]);

  vi.resetModules();
  const second = await import('./fixtures/reloaded-app.js');
  expect(second.team).toBe(first.team);
  await second.team.publish('note', { n: 2 });
  await second.team.idle();
  expect([first.saved, second.saved]).toEqual([[1], [2]]);
  // Within one run of the module, a name that is used twice is still a mistake.
  expect(() => second.team.subscribe('note', () => {}, { durable: 'saver' })).toThrow('has a listener already');
});

test('calls that are made while the team starts all get that team', async () => {
  const dir = tempDir();
  const teams = await Promise.all([dir, dir, `${dir}/.`].map((each) => start(FILE, { dir: each })));
  expect(new Set(teams).size).toBe(1);
});

test('a call that is made while the team closes opens it again, with its state', async () => {
  const dir = tempDir();
  const first = await start(FILE, { dir });
  await first.ask('counter', 'count');
  first.close();
  const [second, third] = await Promise.all([start(FILE, { dir }), start(FILE, { dir })]);
  expect(third).toBe(second);
  expect(await second.ask('counter', 'count')).toBe(2);
});

test('a start that failed is not remembered', async () => {
  const [dir, file] = [tempDir(), join(tempDir(), 'team.mjs')];
  expect(await refusal(start(file, { dir }))).toMatchObject({ code: 'IMPORT_FAILED' });
  writeFileSync(file, `export { default } from '${new URL('fixtures/reloaded-team.js', import.meta.url)}';`);
  expect(await (await start(file, { dir })).ask('counter', 'count')).toBe(1);
});

test('a call that waits for the team of another can be aborted, and that team goes on', async () => {
  const dir = tempDir();
  const first = start(FILE, { dir });
  expect(await refusal(start(FILE, { dir, signal: AbortSignal.abort() }))).toMatchObject({ code: 'ABORTED' });
  expect(await (await first).ask('counter', 'count')).toBe(1);
});

test('a call that waits for a start which is aborted starts the team itself', async () => {
  const [dir, dispose] = [tempDir(), new AbortController()];
  const [first, second] = [refusal(start(FILE, { dir, signal: dispose.signal })), start(FILE, { dir })];
  dispose.abort();
  expect(await first).toMatchObject({ code: 'ABORTED' });
  expect(await (await second).ask('counter', 'count')).toBe(1);
});

test('a definition on a dir that this process holds is refused with the fix', async () => {
  const dir = tempDir();
  await start(definition, { dir });
  expect(await refusal(start(definition, { dir }))).toMatchObject({
    code: 'TEAM_LOCKED',
    message: expect.stringMatching(/this same process.*give startTeam the path/),
  });
});

test('with no dir, each call starts a team of its own', async () => {
  const teams = await Promise.all([start(FILE), start(FILE)]);
  expect(await Promise.all(teams.map((team) => team.ask('counter', 'count')))).toEqual([1, 1]);
});
