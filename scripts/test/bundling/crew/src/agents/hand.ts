import { defineAgent } from 'troupe';

export const hand = defineAgent(import.meta, {
  name: 'hand',
  state: { count: 0 },
  on: { count: ({ state, self }) => self.reply(++state.count) },
});
