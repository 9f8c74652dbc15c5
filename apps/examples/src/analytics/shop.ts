// The shop's own team. It has no analyst, only a role that one could be given.
import { defineAgent, defineTeam } from 'troupe';
import * as z from 'zod';

const ORDER_EVERY_MS = 400;

const BASKETS = [
  { customer: 'Ada', item: 'green tea', total: 9 },
  { customer: 'Ben', item: 'a mug', total: 12 },
  { customer: 'Cleo', item: 'oolong', total: 11 },
  { customer: 'Dev', item: 'green tea', total: 9 },
  { customer: 'Eli', item: 'a samovar', total: 140 },
  { customer: 'Ada', item: 'a strainer', total: 6 },
  { customer: 'Fay', item: 'chai', total: 10 },
];

const order = z.object({ id: z.int(), customer: z.string(), item: z.string(), total: z.number() });

export type Order = z.infer<typeof order>;

const till = defineAgent(import.meta, {
  name: 'till',
  role: 'sales',
  events: { 'order.paid': order },
  state: { sold: 0 },
  on: {
    'till.open': ({ self }) => self.every(ORDER_EVERY_MS, 'till.ring', {}, { id: 'customers' }),
    'till.close': ({ self }) => self.cancel('customers'),
    'till.ring'({ state, self }) {
      const basket = BASKETS[state.sold % BASKETS.length] as Omit<Order, 'id'>;
      self.publish('order.paid', { id: ++state.sold, ...basket });
    },
  },
});

const packer = defineAgent(import.meta, {
  name: 'packer',
  role: 'packing',
  events: { 'order.paid': order },
  on: { 'order.paid': ({ event, self }) => self.publish('parcel.sent', { id: event.data.id }) },
});

const analyst = { observes: ['order.paid'], publishes: ['analysis.*'] };

export default defineTeam({
  name: 'shop',
  children: [till, packer],
  roles: {
    sales: { publishes: ['order.paid'] },
    packing: { observes: ['order.paid'], publishes: ['parcel.sent'] },
    analyst,
    'remote-analyst': { ...analyst, changes: ['artifacts'], secrets: ['INSIGHT_TOKEN'] },
  },
});
