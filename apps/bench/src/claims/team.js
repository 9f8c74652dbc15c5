// @ts-check
import { defineAgent, defineTeam } from 'troupe';

const claimer = defineAgent(import.meta, {
  name: 'claimer',
  on: {
    /** Claims the tasks one after another, and answers with the time that took and with what it got. */
    async 'claims.asked'({ event, self }) {
      const won = [];
      const began = performance.now();
      for (const id of event.data.ids) won.push((await self.workspace.claim(id))?.id ?? null);
      self.reply({ ms: performance.now() - began, won });
    },
  },
});

export default defineTeam({ name: 'claims', children: [claimer] });
