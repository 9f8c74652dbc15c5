// The entry `kind-a2a`: a remote agent that was invited by its URL, and so has no module.
import type { AgentDefinition, DefinitionAddress } from '@troupe/core';
import { a2aAgent } from './a2a-agent.js';

const PREFIX = 'troupe:a2a?';

/** The journal keeps this, so the agent comes back whether or not its remote is up. */
export const addressFor = (spec: object): string => PREFIX + encodeURIComponent(JSON.stringify(spec));

export default function defineRemote({ url, name }: DefinitionAddress): AgentDefinition {
  return a2aAgent({ url }, { ...JSON.parse(decodeURIComponent(url.slice(PREFIX.length))), name });
}
