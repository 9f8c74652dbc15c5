// @ts-check
import { defineAgent } from 'troupe';
import { add, NO_TICKS } from './tally.js';

export const handlerAgent = defineAgent(import.meta, {
  name: 'handler',
  state: NO_TICKS,
  on: {
    tick: ({ event, state }) => add(state, event.data.n),
    'tally.asked': ({ state, self }) => self.reply(state),
  },
});
