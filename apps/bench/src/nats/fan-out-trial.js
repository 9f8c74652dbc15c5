// @ts-check
import { deepStrictEqual } from 'node:assert';
import { startTeam } from 'troupe';
import { postEach, talliesOf } from '../throughput/publisher.js';
import { readOptions, timeLaps } from '../throughput/stopwatch.js';
import { checkTallies } from '../throughput/tally.js';
import { TEAM_FILE, troupe } from './commands.js';
import { names } from './team.js';

const { kind, pace, nats = '' } = readOptions();
const machines = kind === 'journal' ? [] : ['one', 'two'];
const hosts = machines.map((name) => troupe('host', '--nats', nats, '--name', name, '--threads', '1'));
await Promise.all(hosts.map(({ says }) => says('is ready')));
const team = await startTeam(TEAM_FILE, {
  nats: { servers: nats },
  threads: kind === 'journal' ? undefined : 0,
  log: { level: 'warn' },
});

/** @type {(first: number, last: number) => Promise<import('../throughput/tally.js').Tally[]>} */
async function fanOut(first, last) {
  await postEach(first, last, (n) => team.publish('tick', { n }));
  return talliesOf(team, names);
}

/** @type {typeof fanOut} */
async function askOneByOne(first, last) {
  const tallies = [];
  for (let n = first; n <= last; n++) tallies.push(...(await talliesOf(team, names.slice(0, 1))));
  return tallies.slice(-1);
}

try {
  await timeLaps(
    kind === 'ask'
      ? { lap: askOneByOne, check: (tallies) => checkTallies(tallies, 1, 0), perTurn: 1 }
      : { lap: fanOut, check: (tallies, last) => checkTallies(tallies, names.length, last), perTurn: names.length },
    pace,
  );
  const used = new Set((await team.agents()).map(({ machine }) => machine));
  if (hosts.length > 0) deepStrictEqual([...used].sort(), machines, 'The agents were not on the two hosts.');
} finally {
  await team.close();
  for (const { kill } of hosts) kill();
}
