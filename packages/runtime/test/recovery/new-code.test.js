import { expect, test } from 'vitest';
import { deployment, named } from './processes.js';

const release = (agent) => ({ children: [{ agent, name: 'door' }, named('a')] });

async function meetRenamedState() {
  const site = deployment([]);
  const first = await site.start(release('firstDoor'));
  await first.call('publish', 'push');
  await first.call('publish', 'note', { n: 1 });
  await first.call('idle');
  await first.kill();
  const team = await site.start(release('renamedDoor'));
  await team.call('publish', 'note', { n: 2 });
  expect(await team.notes('a')).toEqual([1, 2]);
  await expect
    .poll(() => team.info('door'))
    .toMatchObject({ status: 'failed', reason: expect.stringContaining('ajar') });
  return { site, team };
}

test('an agent whose state no longer exists fails with the reason, and keeps its data for a migration', async () => {
  const { site, team } = await meetRenamedState();
  await team.kill();
  const migrated = await site.start(release('migratedDoor'));
  expect(await migrated.call('ask', 'door', 'get')).toEqual({ state: 'open', notes: [1, 2] });
});

test('an agent whose state no longer exists can be reset, and then reads its mail', async () => {
  const { team } = await meetRenamedState();
  await team.call('restart', 'door', { fresh: true });
  expect(await team.call('ask', 'door', 'get')).toEqual({ state: 'shut', notes: [2] });
});
