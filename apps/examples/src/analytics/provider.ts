// Another company's team. `troupe run --a2a` serves its analyst, to which each event comes as the text of a message.
import { defineAgent, defineTeam } from 'troupe';
import * as z from 'zod';

const REMEMBERED = 3;

const sale = z.object({ type: z.literal('sale.made'), data: z.object({ id: z.int(), customer: z.string() }) });

const insight = defineAgent(import.meta, {
  name: 'insight',
  description: 'Checks each sale, and points out those that could share a parcel.',
  capabilities: ['analytics'],
  release: '4.0.0',
  state: { recent: new Map<string, { id: number; customer: string }[]>() },
  on: {
    message({ event, state, self }) {
      const { id, customer } = sale.parse(JSON.parse(event.data.text)).data;
      // Each caller's sales are its own.
      const recent = state.recent.get(event.source) ?? [];
      state.recent.set(event.source, [...recent, { id, customer }].slice(-REMEMBERED));
      const earlier = recent.find((each) => each.customer === customer);
      const answer = earlier
        ? { type: 'analysis.finding', data: { id, text: `it could share a parcel with order ${earlier.id}` } }
        : { type: 'analysis.ordinary', data: { id } };
      self.reply({ text: JSON.stringify(answer) });
    },
  },
});

export default defineTeam({ name: 'insight-inc', children: [insight] });
