// @ts-check
import { ok } from 'node:assert';
import { defineTeam, startTeam } from 'troupe';
import { readOptions, timeLaps } from '../throughput/stopwatch.js';

const KINDS = ['one-to-one', 'ring', 'topics', 'large-events', 'large-state', 'backlog'];

const { kind = '', agents, pace, dir } = readOptions();
ok(KINDS.includes(kind), `Give a --kind of ${KINDS.join(', ')}.`);

const { children, work, options } = await import(`./${kind}.js`);
const team = await startTeam(defineTeam({ name: kind, children: children(agents) }), { dir, ...options });
try {
  await timeLaps(work(team, agents), pace);
} finally {
  await team.close();
}
