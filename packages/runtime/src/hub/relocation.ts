import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import type { AgentChild, DefinitionAddress, SupervisorDefinition } from '@troupe/core';

/** The URLs of things that tend to move with a project, by what they are, the most telling first. */
export type Landmarks = Record<string, string>;

/** The agents that a team declares, at any depth. */
export function agentChildren({ children }: Pick<SupervisorDefinition, 'children'>): AgentChild[] {
  return children.flatMap((child) => ('agent' in child ? child : agentChildren(child)));
}

/** The modules of the declared agents, and then the given places. */
export function landmarksOf(places: Landmarks, team: Pick<SupervisorDefinition, 'children'>): Landmarks {
  const modules = agentChildren(team).map(({ agent }) => [`agent ${agent.name}`, agent.url]);
  return { ...Object.fromEntries(modules), ...places };
}

/**
 * Where a spawned agent's module is now. Only its old address is known, so it is looked for where it used to be in
 * relation to each landmark that has moved. That comes before the old address, where an earlier release may still lie.
 */
export function relocate(address: DefinitionAddress, before: Landmarks, now: Landmarks): DefinitionAddress {
  const old = new URL(address.url);
  if (old.protocol !== 'file:') return address;
  for (const [name, landmark] of Object.entries(now)) {
    const was = before[name];
    if (was === undefined || was === landmark || !was.startsWith('file:') || !landmark.startsWith('file:')) continue;
    const path = posix.relative(posix.dirname(new URL(was).pathname), old.pathname);
    const candidate = new URL(`./${path}${old.search}`, landmark);
    if (existsSync(candidate)) return { ...address, url: candidate.href };
  }
  return address;
}
