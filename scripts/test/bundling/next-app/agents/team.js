import { isMainThread } from 'node:worker_threads';
import { defineAgent, defineTeam } from 'troupe';
import { claudeAgent, tool } from 'troupe/claude';
import * as z from 'zod';

const counter = defineAgent(import.meta, {
  name: 'counter',
  state: { count: 0 },
  on: {
    count({ state, self }) {
      self.log.debug('counted');
      self.reply({ count: ++state.count, isMainThread });
    },
  },
});

const clerk = claudeAgent(import.meta, {
  name: 'clerk',
  model: 'claude-haiku-5-5',
  instructions: 'Say where an order is.',
  tools: {
    find: tool({
      description: 'Finds an order.',
      input: z.object({ id: z.string() }),
      run: ({ id }) => `${id}: Leeds`,
    }),
  },
});

export default defineTeam({ name: 'shop', children: [counter, clerk] });
