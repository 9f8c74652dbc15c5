// A package of its own. It knows nothing of the shop, and has its own names for events.
import { defineAgent } from 'troupe';
import * as z from 'zod';

const REMEMBERED = 20;
const ENOUGH = 3;
const UNUSUAL = 3;

const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

export const analyst = defineAgent(import.meta, {
  name: 'analyst',
  capabilities: ['analytics'],
  events: {
    'sale.made': z.object({ id: z.int(), total: z.number() }),
    'analysis.ordinary': z.object({ id: z.int() }),
    'analysis.finding': z.object({ id: z.int(), text: z.string() }),
  },
  state: { totals: [] },
  on: {
    'sale.made'({ event, state, self }) {
      const { id, total } = event.data;
      const times = state.totals.length >= ENOUGH ? total / median(state.totals) : 1;
      if (times < UNUSUAL) self.publish('analysis.ordinary', { id });
      else self.publish('analysis.finding', { id, text: `${Math.round(times)} times the usual sale` });
      return { totals: [...state.totals, total].slice(-REMEMBERED) };
    },
  },
});
