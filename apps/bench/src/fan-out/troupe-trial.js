// @ts-check
import { ok } from 'node:assert';
import { defineTeam, startTeam } from 'troupe';
import { handlerAgent } from '../throughput/handler-agent.js';
import { namesFor, postEach, talliesOf } from '../throughput/publisher.js';
import { readOptions, timeLaps } from '../throughput/stopwatch.js';
import { checkTallies } from '../throughput/tally.js';
import { openInspector } from './inspector.js';
import { observerAgent } from './observer-agent.js';
import { statechartAgent } from './statechart-agent.js';

/** @type {Record<string, { agent: import('troupe').AgentDefinition, role?: string, view?: string }>} */
const KINDS = {
  handler: { agent: handlerAgent },
  statechart: { agent: statechartAgent },
  observer: { agent: observerAgent },
  roles: { agent: handlerAgent, role: 'listener' },
  'agent-view': { agent: handlerAgent, view: 'agent' },
  timeline: { agent: handlerAgent, view: 'timeline' },
};

const { kind = 'handler', agents, pace, dir } = readOptions();
const chosen = KINDS[kind];
ok(chosen, `Give a --kind of ${Object.keys(KINDS).join(', ')}.`);
const { agent, role, view } = chosen;

const names = namesFor(agents);
const children = names.map((name) => ({ agent, name, role }));
const roles = role ? { [role]: { observes: ['tick'] } } : undefined;
const team = await startTeam(defineTeam({ name: 'fan-out', roles, children }), { dir, control: view !== undefined });

try {
  const closeInspector = view ? await openInspector(dir, view) : undefined;
  await timeLaps(
    {
      async lap(first, last) {
        await postEach(first, last, (n) => team.publish('tick', { n }));
        return talliesOf(team, names);
      },
      check: (tallies, last) => checkTallies(tallies, agents, last),
      perTurn: agents,
    },
    pace,
  );
  await closeInspector?.();
} finally {
  await team.close();
}
