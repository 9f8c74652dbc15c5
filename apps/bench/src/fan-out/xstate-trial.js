// @ts-check
import { createActor } from 'xstate';
import { readOptions, timeLaps } from '../throughput/stopwatch.js';
import { checkTallies } from '../throughput/tally.js';
import { tallyMachine } from './tally-machine.js';

const { agents, pace } = readOptions();
const actors = Array.from({ length: agents }, () => createActor(tallyMachine).start());

await timeLaps(
  {
    lap(first, last) {
      for (let n = first; n <= last; n++) {
        const tick = { type: 'tick', data: { n } };
        for (const actor of actors) actor.send(tick);
      }
      return actors.map((actor) => actor.getSnapshot().context);
    },
    check: (tallies, last) => checkTallies(tallies, agents, last),
    perTurn: agents,
  },
  pace,
);
