import { type HubAccess, matchesAny, TroupeError, unknownName } from '@troupe/core';
import { traitsOf } from '../define/spec.js';

const MAX_LISTED = 200;

function describe(hub: HubAccess, name: string) {
  const { status, definition } = hub.agents.get(name) ?? {};
  const handled = definition?.on
    ? Object.keys(definition.on)
    : (definition?.logic as { events?: string[] } | undefined)?.events;
  const takesMessages = !handled || matchesAny(handled, 'message');
  return { name, description: definition?.description, status, takesMessages };
}

/** Who else is in the team, as a model is told. With `only`, it throws unless that one can be sent a message. */
export function teammatesOf(hub: HubAccess, agent: string, only: string | undefined): unknown {
  if (only !== undefined) {
    if (!hub.agents.get(only)) throw unknownName(only, hub.agents.names());
    if (describe(hub, only).takesMessages) return null;
    throw new TroupeError(
      'UNHANDLED',
      `"${only}" takes no messages. It only watches the events that it subscribes to.`,
    );
  }
  const others = [...hub.agents.names()].filter((name) => name !== agent);
  const teammates = others.slice(0, MAX_LISTED).map((name) => describe(hub, name));
  return { teammates, ...(others.length > MAX_LISTED && { notListed: others.length - MAX_LISTED }) };
}

/** Throws if one more helper would be too many for this agent, or for a Claude agent above it. */
export function checkHelpers(hub: HubAccess, agent: string): void {
  for (const name of [agent, ...(hub.agents.get(agent)?.above ?? [])]) {
    const most = traitsOf(hub.agents.get(name)?.definition)?.maxHelpers;
    if (most === undefined || hub.agents.broodSize(name) < most) continue;
    throw new TroupeError(
      'LIMIT_EXCEEDED',
      `"${name}" has maxHelpers (${most}) agents below it already, so no more can be spawned.`,
    );
  }
}
