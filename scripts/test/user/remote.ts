// This program is only type-checked.
import { defineTeam, startTeam } from 'troupe';
import { a2aAgent, serveA2A } from 'troupe/a2a';
import * as z from 'zod';

const url = 'https://provider.example/agents/screener/';

export const screener = a2aAgent(import.meta, {
  name: 'screener',
  url,
  secret: 'PROVIDER_TOKEN',
  publishes: { 'order.flagged': z.object({ order: z.number() }) },
});

export const plain = a2aAgent(import.meta, { name: 'plain', url, publishes: ['order.noted'] });

export async function open() {
  const team = await startTeam(defineTeam({ name: 'shop', children: [screener, plain] }));
  team.subscribe('order.flagged', ({ data }) => data.order.toFixed());
  // @ts-expect-error: the event has no such field
  team.subscribe('order.flagged', ({ data }) => data.total);
  await team.invite(url, { remote: { secret: 'PROVIDER_TOKEN', subscribes: ['order.paid'] } });
  // @ts-expect-error: a function cannot be stored
  await team.invite(url, { remote: { conversation: () => 'one' } });
  return serveA2A(team, { agents: ['screener'], token: process.env.SHOP_TOKEN });
}
