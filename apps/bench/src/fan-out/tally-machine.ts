import { reply } from 'troupe';
import { assign, setup } from 'xstate';
import { add, NO_TICKS, type Tally } from './tally.js';

export type Tick = { type: 'tick'; data: { n: number } };

/** Both sides run this machine. Bare actors are never asked: their snapshots are read. */
export const tallyMachine = setup({
  types: { context: {} as Tally, events: {} as Tick | { type: 'tally.asked' } },
}).createMachine({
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
