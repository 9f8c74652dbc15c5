// @ts-check
import { setMaxListeners } from 'node:events';
import { readOptions, timeLaps } from '../src/throughput/stopwatch.js';
import { add, checkTallies, NO_TICKS } from '../src/throughput/tally.js';

// Tracing is turned on by these variables alone. They go before the library loads, so that it calls no service.
for (const name of Object.keys(process.env)) if (/^LANG(CHAIN|SMITH)_/.test(name)) delete process.env[name];
const { Annotation, END, START, StateGraph } = await import('@langchain/langgraph');

const { agents, pace } = readOptions();
// Each running node listens to the run's one abort signal.
setMaxListeners(0);

const State = Annotation.Root({
  n: Annotation(),
  before: Annotation(),
  after: Annotation({ reducer: (all, some) => all.concat(some), default: () => [] }),
});

const builder = new StateGraph(State);
for (let index = 0; index < agents; index++) {
  const name = `node-${index}`;
  builder.addNode(name, ({ n, before }) => ({ after: [{ index, tally: add(before[index], n) }] }));
  builder.addEdge(START, name).addEdge(name, END);
}
const graph = builder.compile();

const tallies = Array.from({ length: agents }, () => NO_TICKS);

await timeLaps(
  {
    async lap(first, last) {
      for (let n = first; n <= last; n++) {
        const { after } = await graph.invoke({ n, before: tallies });
        for (const { index, tally } of after) tallies[index] = tally;
      }
      return tallies;
    },
    check: (outcome, last) => checkTallies(outcome, agents, last),
    perTurn: agents,
  },
  pace,
);
