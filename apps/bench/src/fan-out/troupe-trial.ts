import { Argument, Command } from 'commander';
import { defineTeam, startTeam } from 'troupe';
import { handlerAgent } from './handler-agent.js';
import { statechartAgent } from './statechart-agent.js';
import { timeDeliveries } from './stopwatch.js';
import { SUBSCRIBERS, type Tally } from './tally.js';

const AGENTS = { handler: handlerAgent, statechart: statechartAgent };
const CHUNK = 1000;
/** The last ask waits behind every tick, and the benchmark keeps the deadline of the whole trial. */
const PATIENCE = { timeoutMs: 3_600_000 };

const [kind, warmUp, events, dir] = new Command()
  .addArgument(new Argument('<kind>').choices(Object.keys(AGENTS)))
  .argument('<warm-up>', 'events before the clock starts', Number)
  .argument('<events>', 'events that are timed', Number)
  .argument('[dir]', 'an empty folder for a synced journal')
  .parse().processedArgs as [keyof typeof AGENTS, number, number, string | undefined];

const names = Array.from({ length: SUBSCRIBERS }, (_, index) => `subscriber-${index}`);
const children = names.map((name) => ({ agent: AGENTS[kind], name }));
const team = await startTeam(defineTeam({ name: 'fan-out', children }), { dir });

async function deliver(first: number, last: number): Promise<Tally[]> {
  for (let from = first; from <= last; from += CHUNK) {
    const length = Math.min(CHUNK, last - from + 1);
    await Promise.all(Array.from({ length }, (_, offset) => team.publish('tick', { n: from + offset })));
  }
  return Promise.all(names.map((name) => team.ask(name, 'tally.asked', {}, PATIENCE)));
}

try {
  await timeDeliveries(deliver, warmUp, events);
} finally {
  await team.close();
}
