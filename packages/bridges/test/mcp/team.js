import { defineAgent, defineTeam } from 'troupe';
import { claudeAgent } from 'troupe/claude';
import * as z from 'zod';

export const clerk = defineAgent(import.meta, {
  name: 'clerk',
  role: 'staff',
  description: 'Keeps the books.',
  events: { 'draft.ready': z.object({ title: z.string() }) },
  state: { heard: [] },
  on: {
    'draft.ready': ({ event, state }) => void state.heard.push([event.source, event.data.title]),
    heard: ({ state, self }) => self.reply(state.heard),
    echo: ({ event, self }) => self.reply(event.data),
    ponder() {},
    consult: async ({ event, self }) => self.reply(await self.ask(event.data.whom, 'message', { text: 'Well?' })),
  },
});

export const cashier = defineAgent(import.meta, { name: 'cashier', role: 'payments', on: { pay() {} } });

export const desk = claudeAgent(import.meta, {
  name: 'desk',
  role: 'staff',
  model: 'claude-haiku-5-5',
  instructions: 'Be brief.',
});

const all = ['*'];

export const roles = {
  staff: { contacts: all, observes: all },
  payments: {},
  editor: {
    goal: 'Edit drafts.',
    observes: ['news.*'],
    publishes: ['draft.*', 'news.*'],
    contacts: ['staff', 'editor'],
    reads: all,
    changes: ['work', 'artifacts', 'notes', 'decisions', 'plan', 'reviews'],
  },
  visitor: { observes: ['public.*'] },
};

export default defineTeam({ name: 'paper', roles, children: [clerk, cashier] });
