// @ts-check
import { defineAgent, defineTeam } from 'troupe';

const account = defineAgent(import.meta, {
  name: 'account',
  state: { count: 0, sum: 0, last: -1 },
  on: {
    deposit: ({ event, state }) => ({ count: state.count + 1, sum: state.sum + event.data.n, last: event.data.n }),
    'balance.asked': ({ state, self }) => self.reply(state),
  },
});

export const NAMES = Array.from({ length: 1000 }, (_, index) => `account-${index}`);

export default defineTeam({ name: 'reopen', children: NAMES.map((name) => ({ agent: account, name })) });
