// @ts-check
import { ok } from 'node:assert';
import { startTeam } from 'troupe';
import { checkHistory, writeHistory } from './history.js';
import definition, { NAMES } from './team.js';

const [each, dir] = process.argv.slice(2);
ok(dir, 'Give the number of events for each agent, and an empty folder for the journal.');

const team = await startTeam(definition, { dir });
try {
  await writeHistory(team, Number(each));
  await checkHistory(team, Number(each));
  console.log(JSON.stringify({ events: Number(each) * NAMES.length }));
} finally {
  await team.close();
}
