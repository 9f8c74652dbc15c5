import { closest } from 'fastest-levenshtein';
import { EXIT, Failure } from '../failure.js';
import type { Read } from './reader.js';

/** The failure for a filter that has found nothing, if that is because no agent has the name. */
export async function unlessKnown(read: Read, name: string, running: boolean): Promise<Failure | undefined> {
  const names: string[] = running
    ? (await read('/v1/agents')).map((agent) => agent.name)
    : (await read('/v1/events', { type: 'troupe.agent.joined', limit: 5000 })).events.map(({ data }) => data?.agent);
  if (names.length === 0 || [...names, 'outside', 'troupe'].includes(name)) return undefined;
  const nearest = closest(name, names.filter(Boolean));
  return new Failure(EXIT.unknownAgent, `There is no agent named "${name}". The nearest name is "${nearest}".`);
}
