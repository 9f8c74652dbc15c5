// @ts-check
import { ok } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { startTeam } from 'troupe';
import definition, { checkCrowd, spawnEach } from '../spawn/crowd.js';

const SECONDS = 3;

const [count, dir] = process.argv.slice(2);
ok(dir, 'Give the number of agents, and an empty folder for the journal.');

/** @returns {Promise<number>} What all the process's threads use in the next second, in percent of one core. */
async function cpuPercent() {
  const [before, began] = [process.cpuUsage(), performance.now()];
  await sleep(1000);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 10 / (performance.now() - began);
}

const team = await startTeam(definition, { dir });
await spawnEach(team, 1, Number(count));
await team.idle();
const cpu = [];
while (cpu.length < SECONDS) cpu.push(await cpuPercent());
const megabytes = process.memoryUsage.rss() / 1e6;
const peakMegabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
await checkCrowd(team, Number(count));
console.log(JSON.stringify({ cpu, megabytes, peakMegabytes }));
// Closing so many agents is slow and is not measured, and the folder is thrown away.
process.stdout.write('', () => process.exit(0));
