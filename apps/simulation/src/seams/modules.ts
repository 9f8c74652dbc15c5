import { type AgentDefinition, type DefinitionAddress, definedAt } from '@troupe/core';
import type { Thread } from '../world/thread.js';
import { world } from '../world/world.js';

const copies = new WeakMap<Thread, Map<string, AgentDefinition>>();

/** Each host gets a copy, as if it had imported the module. What it learns about one must not reach the next seed. */
export async function loadDefinition(address: DefinitionAddress): Promise<AgentDefinition> {
  const { thread } = world;
  const definition = definedAt(address)[0] as AgentDefinition;
  if (thread === thread.main) return definition;
  const own = copies.get(thread) ?? new Map<string, AgentDefinition>();
  const copy = own.get(address.name) ?? { ...definition };
  copies.set(thread, own.set(address.name, copy));
  return copy;
}

export function importModule(url: string): never {
  throw new Error(`The simulation imports no module, and was asked for ${url}.`);
}
