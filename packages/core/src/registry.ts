import type { AgentDefinition, DefinitionAddress } from './agent.js';

type Registry = Map<string, Map<string, AgentDefinition[]>>;

// It hangs on the thread's global object, so that it is one even where a loader has made two copies of Troupe.
const globals = globalThis as Record<symbol, Registry | undefined>;
const KEY = Symbol.for('troupe.definitions');
globals[KEY] ??= new Map();
const registry = globals[KEY];

/** Notes a definition, so that it can be found by its address whether or not its module exports it. */
export function register(definition: AgentDefinition): AgentDefinition {
  const byName = registry.get(definition.url) ?? new Map<string, AgentDefinition[]>();
  registry.set(definition.url, byName);
  // The newest two are enough to find the current one and to tell that a name is ambiguous.
  byName.set(definition.name, [definition, ...(byName.get(definition.name) ?? []).slice(0, 1)]);
  return definition;
}

/** What this thread has defined at an address, newest first. More than one means the name was used twice. */
export function definedAt({ url, name }: DefinitionAddress): AgentDefinition[] {
  return registry.get(url)?.get(name) ?? [];
}

/** The newest definition at each address on this thread. */
export function allDefinitions(): AgentDefinition[] {
  return [...registry.values()].flatMap((byName) => [...byName.values()].flatMap((made) => made.slice(0, 1)));
}

export function definesAgents(url: string): boolean {
  return registry.has(url);
}
