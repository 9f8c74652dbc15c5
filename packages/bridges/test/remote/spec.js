import { z } from 'zod';

/** What JSON cannot carry. A spec picks from these by name, in `with`. */
const parts = {
  byTicket: { conversation: ({ data }) => data.ticket },
  urgentOnly: { when: ({ data }) => data.data?.urgent ?? data.urgent.valueOf() },
  scores: { publishes: { 'text.scored': z.object({ score: z.number() }), 'text.flagged': z.object({}) } },
};

export function specOf(url) {
  const { with: part, ...spec } = JSON.parse(new URL(url).searchParams.get('spec'));
  return { ...spec, ...parts[part] };
}
