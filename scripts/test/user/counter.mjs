import { isMainThread } from 'node:worker_threads';
import { defineAgent } from 'troupe';

export const counter = defineAgent(import.meta, {
  name: 'counter',
  state: { total: 0 },
  on: {
    add: ({ event, state }) => ({ total: state.total + event.data.amount }),
    total: ({ state, self }) => self.reply({ total: state.total, isMainThread }),
  },
});
