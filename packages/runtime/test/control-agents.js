import { defineAgent, defineTeam } from 'troupe';

const echo = defineAgent(import.meta, {
  name: 'echo',
  on: {
    echo: ({ event, self }) => self.reply(event.data),
    ignore: () => {},
  },
});

export default defineTeam({ name: 'controlled', children: [echo] });
