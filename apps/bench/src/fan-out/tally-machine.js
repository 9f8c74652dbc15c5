// @ts-check
import { reply } from 'troupe';
import { assign, createMachine } from 'xstate';
import { add, NO_TICKS } from '../throughput/tally.js';

/** Both sides run this machine. Bare actors are never asked: their snapshots are read. */
export const tallyMachine = createMachine({
  context: NO_TICKS,
  initial: 'counting',
  states: {
    counting: {
      on: {
        tick: { actions: assign(({ context, event }) => add(context, event.data.n)) },
        'tally.asked': { actions: reply(({ context }) => context) },
      },
    },
  },
});
