// @ts-check
import { readOptions, timeLaps } from '../throughput/stopwatch.js';
import { add, checkTallies, NO_TICKS } from '../throughput/tally.js';
import { churn } from './churn.js';

const { agents, pace } = readOptions();
let tallies = Array.from({ length: agents }, () => NO_TICKS);

await timeLaps(
  {
    lap(first, last) {
      for (let n = first; n <= last; n++) tallies = tallies.map((tally) => add(tally, churn(n)));
      return tallies;
    },
    check: (outcome, last) => checkTallies(outcome, agents, last),
    perTurn: agents,
  },
  pace,
);
