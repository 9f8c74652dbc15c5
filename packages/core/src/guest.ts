import type * as z from 'zod';
import type { AgentDefinition, WindowSpec } from './agent.js';
import { handledTypes } from './define-agent.js';
import { TroupeError } from './errors.js';
import { isPattern, quote } from './names.js';
import { type EventMap, EventNames } from './rules/event-names.js';
import type { Schemas } from './schemas.js';

function faultOf(own: string, team: string, all: readonly string[]): string | undefined {
  if (![own, team].every((name) => isPattern(name) && name !== '*') || own.endsWith('.*') !== team.endsWith('.*')) {
    return 'map a type to a type, or a prefix such as "a.*" to a prefix';
  }
  if ([own, team].some((name) => /^(troupe|xstate)(\.|$)/.test(name))) return "the runtime's events keep their names";
  // Roles go by that name to tell a redirect from talk.
  if (own === 'message' || own === 'message.*') return '"message" means the same in every team, and keeps its name';
  return all.indexOf(team) === all.lastIndexOf(team) ? undefined : `another name is mapped to ${quote(team)} too`;
}

export function checkMap(map: EventMap, context: z.RefinementCtx): void {
  for (const [own, team] of Object.entries(map)) {
    const message = faultOf(own, team, Object.values(map));
    if (message) context.addIssue({ code: 'custom', path: [own], message });
  }
}

/** Throws if the map would have two of the definition's events share one name, or a window open on two. */
export function checkMapFits(definition: AgentDefinition, map: EventMap): void {
  const { name, events, replies, subscribes, window } = definition;
  const names = new EventNames(map);
  const refuse = (why: string) => new TroupeError('INVALID_OPTIONS', `The map does not fit "${name}": ${why}`);
  for (const own of [...handledTypes(definition), ...subscribes, ...Object.keys({ ...events, ...replies })]) {
    const back = own.includes('*') ? own : names.toGuest(names.toTeam(own));
    if (back === own) continue;
    throw refuse(`its ${quote(own)} and another of its events would both be ${quote(names.toTeam(own))}. Map both.`);
  }
  if (window && names.patterns([window.opensOn]).length > 1) {
    throw refuse(`its window opens on ${quote(window.opensOn)}, which the map splits. Map that whole prefix.`);
  }
}

function renamedWindow(window: WindowSpec, names: EventNames): WindowSpec {
  return { ...window, opensOn: names.toTeam(window.opensOn), collects: names.patterns([window.collects].flat()) };
}

/** A definition in its team's names for events. Its handlers and its logic keep their own, behind `names`. */
export function renamed(definition: AgentDefinition, map: EventMap | undefined): AgentDefinition {
  if (!map) return definition;
  const names = new EventNames(map);
  const { events, replies, subscribes, latestOnly, window, permissions } = definition;
  const keys = (schemas: Schemas) =>
    Object.fromEntries(Object.entries(schemas).map(([type, schema]) => [names.toTeam(type), schema]));
  return {
    ...definition,
    names,
    events: keys(events),
    replies: keys(replies),
    subscribes: names.patterns(subscribes),
    latestOnly: names.patterns(latestOnly),
    window: window && renamedWindow(window, names),
    permissions: {
      ...permissions,
      ...(permissions?.observes && { observes: names.patterns(permissions.observes) }),
      ...(permissions?.publishes && { publishes: names.patterns(permissions.publishes) }),
    },
  };
}
