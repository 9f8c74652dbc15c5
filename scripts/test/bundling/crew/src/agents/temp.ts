import { defineAgent } from 'troupe';

export const temp = defineAgent(import.meta, {
  name: 'temp',
  state: { count: 0 },
  on: { count: ({ state, self }) => self.reply(++state.count) },
});
