import { matchesAny } from '@troupe/core/patterns';
import { closest } from 'fastest-levenshtein';
import type { Read } from './reader.js';

/** Each agent is a request, so a larger team is not asked. */
const MAX_AGENTS = 20;

/** What to say of a type that no agent listens for, which is most often a mistyped one. */
export async function ifUnheard(read: Read, type: string): Promise<string[]> {
  const agents = await read('/v1/agents');
  if (agents.length > MAX_AGENTS) return [];
  const details = await Promise.all(agents.map(({ name }) => read('/v1/agent', { name })));
  const patterns = details.flatMap(({ subscribes, definition }) => {
    const window = definition?.window;
    return [subscribes, window?.opensOn ?? [], window?.collects ?? []].flat();
  });
  if (matchesAny(patterns, type)) return [];
  const own = patterns.filter((pattern) => !pattern.startsWith('troupe.'));
  return [`No agent subscribes to it.${own.length > 0 ? ` The nearest type is "${closest(type, own)}".` : ''}`];
}
