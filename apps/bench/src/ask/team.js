// @ts-check
import { defineAgent, defineTeam } from 'troupe';

const echo = defineAgent(import.meta, {
  name: 'echo',
  on: { ping: ({ event, self }) => self.reply({ n: event.data.n + 1 }) },
});

export default defineTeam({ name: 'ask', children: [echo] });
