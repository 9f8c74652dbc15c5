// @ts-check
import { defineAgent } from 'troupe';
import { add, NO_TICKS } from '../throughput/tally.js';
import { churn } from './churn.js';

export const observerAgent = defineAgent(import.meta, {
  name: 'observer',
  state: NO_TICKS,
  on: {
    tick: ({ event, state }) => add(state, churn(event.data.n)),
    'tally.asked': ({ state, self }) => self.reply(state),
  },
});
