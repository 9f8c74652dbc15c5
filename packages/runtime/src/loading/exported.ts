import { type AgentDefinition, isAgentDefinition, quote, TroupeError, type Untyped } from '@troupe/core';
import { importModule } from './modules.js';

/** The one agent that a module exports, or the `wanted` one of several. `label` is what errors call the module. */
export async function exportedAgent(url: string, wanted: string | undefined, label: string): Promise<AgentDefinition> {
  const exported: Untyped = await importModule(url);
  // A TypeScript file that is loaded as CommonJS has its exports one level down.
  const all = [...new Set([...Object.values(exported), ...Object.values(exported.default ?? {})])];
  const definitions = all.filter(isAgentDefinition);
  const [found, second] = definitions.filter((definition) => definition.name === (wanted ?? definition.name));
  if (found && !second) return found;
  const names = definitions.map((definition) => quote(definition.name)).join(', ');
  const what = wanted === undefined ? 'several agents, so name one' : `no agent ${quote(wanted)}. It has these`;
  throw new TroupeError('INVALID_OPTIONS', `${label} exports ${names ? `${what}: ${names}` : 'no agent'}.`);
}
