// @ts-check
// Takes a server's address, how many events the history is to have, and a folder for the first hub.
import { setTimeout as sleep } from 'node:timers/promises';
import { startTeam } from 'troupe';
import { postEach, talliesOf } from '../throughput/publisher.js';
import { checkTallies } from '../throughput/tally.js';
import { TEAM_FILE, troupe } from './commands.js';
import { names } from './team.js';

const [servers = '', history, dir = ''] = process.argv.slice(2);
const events = Number(history);
const options = /** @type {const} */ ({ nats: { servers }, log: { level: 'error' } });

const writer = await startTeam(TEAM_FILE, options);
await postEach(1, events, (n) => writer.publish('tick', { n }));
await talliesOf(writer, names);
await writer.close();

const began = performance.now();
const first = troupe('run', '--nats', servers, '--dir', dir);
await first.says('is running');
const reopenMs = performance.now() - began;

const standby = startTeam(TEAM_FILE, options);
await sleep(1000 + Math.random() * 500);
first.kill();
const killed = performance.now();
const team = await standby;
const tallies = await talliesOf(team, names);
const takeoverMs = performance.now() - killed;
checkTallies(tallies, names.length, events);
await team.close();
console.log(JSON.stringify({ reopenMs, takeoverMs }));
