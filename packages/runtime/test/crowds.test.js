import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { lister } from './fixtures/runs.js';
import { launch, named } from './harness.js';

const crowd = Array.from({ length: 40 }, (_, n) => named(`copy-${n}`));

async function threadsOf(team, prefix) {
  return new Set((await team.agents()).filter(({ name }) => name.startsWith(prefix)).map(({ thread }) => thread));
}

test('a crowd of one definition takes a thread for each core, and leaves the rest to other agents', async () => {
  const { team } = await launch([...crowd, lister]);
  const cores = Math.max(2, availableParallelism());
  const taken = await threadsOf(team, 'copy');
  expect(taken.size).toBe(Math.min(cores, crowd.length));
  const [other] = await threadsOf(team, 'lister');
  expect(taken.has(other)).toBe(cores >= 8 && cores <= crowd.length);
});

test('with `threads` set, a crowd is spread over all of them', async () => {
  const { team } = await launch(crowd, { threads: 5 });
  expect((await threadsOf(team, 'copy')).size).toBe(5);
});
