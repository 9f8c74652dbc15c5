// The messages of the Stately Inspector, as `@statelyai/inspect` makes them from XState's inspection events.
import type { InspectionEvent } from 'xstate';
import type { RemoteActor } from './remote-actor.js';

/** The version of that library whose messages these are. Its receiver passes over any message that names none. */
const VERSION = '0.7.2';

export function statelyMessage(seen: InspectionEvent): object {
  const { type, rootId } = seen;
  const actor = seen.actorRef as RemoteActor;
  const message = { type, _version: VERSION, id: null, createdAt: `${Date.now()}`, rootId, sessionId: actor.sessionId };
  if (seen.type === '@xstate.event') return { ...message, event: seen.event, sourceId: seen.sourceRef?.sessionId };
  if (seen.type === '@xstate.snapshot') return { ...message, event: seen.event, snapshot: seen.snapshot };
  const { id: name, logic, snapshot, _parent } = actor;
  return { ...message, name, parentId: _parent?.sessionId, definition: JSON.stringify(logic.config), snapshot };
}
