import { coded, counter, shopper } from './agents.js';

export const busy = [
  counter,
  shopper,
  coded('seller', { quote: ({ self }) => self.reply(3) }),
  coded('buyer', {
    go: async ({ self, state }) => {
      const receipt = await self.once('pay', () => Math.random());
      self.publish('sold', [state.count++, receipt, await self.ask('seller', 'quote')]);
    },
  }),
];
