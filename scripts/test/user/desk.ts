import { defineAgent, defineTeam } from 'troupe';
import { claudeAgent, tool } from 'troupe/claude';
import { z } from 'zod';

export interface Orders {
  find(id: string): Promise<{ total: number }>;
}

function connect(): Orders {
  throw new Error('There is no database.');
}

export const notify = tool({
  description: 'Mails the customer.',
  input: z.object({ name: z.string() }),
  run: ({ name }) => Promise.reject(new Error(`There is no mail for ${name.trim()}.`)),
});

export const clerk = claudeAgent(import.meta, {
  name: 'clerk',
  model: 'claude-haiku-5-5',
  instructions: 'Price each ticket.',
  subscribes: ['ticket.opened'],
  events: { 'ticket.opened': z.object({ order: z.string() }) },
  publishes: { 'ticket.priced': z.object({ total: z.number() }) },
  resources: { open: connect },
  tools: {
    notify,
    lookUp: tool({
      description: 'Finds an order.',
      input: z.object({ id: z.string() }),
      run: ({ id }, { self }) => self.resources.find(id),
    }),
  },
});

export const chaser = defineAgent(import.meta, {
  name: 'chaser',
  subscribes: ['ticket.priced'],
  events: { 'ticket.overdue': z.object({ total: z.number() }) },
});

export default defineTeam({ name: 'desk', children: [clerk, chaser] });
