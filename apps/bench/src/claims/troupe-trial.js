// @ts-check
import { deepStrictEqual, ok } from 'node:assert';
import { startTeam } from 'troupe';
import definition from './team.js';

const CLAIMS_PER_PASS = 100;
const TIMED_PASSES = 10;
const WARM_UP_PASSES = 2;

const [count, dir] = process.argv.slice(2);
ok(dir, 'Give the number of tasks, and an empty folder for the journal.');

const all = Array.from({ length: Number(count) }, (_, index) => `task-${index}`);
const ids = all.filter((_, index) => index % (all.length / CLAIMS_PER_PASS) === 0);

const team = await startTeam(definition, { dir });
try {
  const { workspace } = team;
  await workspace.revisePlan({ add: all.map((id) => ({ id, title: `Do ${id}` })) });
  let totalMs = 0;
  for (let pass = -WARM_UP_PASSES; pass < TIMED_PASSES; pass++) {
    await team.idle();
    const { ms, won } = await team.ask('claimer', 'claims.asked', { ids });
    if (pass >= 0) totalMs += ms;
    const owned = await workspace.tasks({ status: 'claimed', owner: 'claimer' });
    deepStrictEqual([won, owned.map(({ id }) => id)], [ids, ids], 'The agent does not own just what it claimed.');
    await Promise.all(ids.map((id) => workspace.release(id)));
  }
  const ready = await workspace.tasks({ status: 'ready' });
  deepStrictEqual(ready.length, all.length, 'The board does not have all its tasks ready again.');
  console.log(JSON.stringify({ microseconds: (1000 * totalMs) / (TIMED_PASSES * ids.length) }));
} finally {
  await team.close();
}
