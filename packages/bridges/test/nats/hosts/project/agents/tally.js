import { defineAgent } from 'troupe';
import { fold } from '../rules/fold.js';

export const tally = defineAgent(import.meta, {
  name: 'tally',
  state: { count: 0, hash: 0 },
  subscribes: ['number'],
  on: {
    number({ state, event: { data }, self }) {
      self.publish('counted', data);
      return { count: state.count + 1, hash: fold(state.hash, data) };
    },
    read: ({ state, self }) => self.reply({ ...state, url: import.meta.url, pid: process.pid }),
  },
});
