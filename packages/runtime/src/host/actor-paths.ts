import type { AnyActorRef } from 'xstate';

/** The ids from the root down to an actor, which name it in any later start too. */
export function pathOf(actor: AnyActorRef): string[] {
  return actor._parent ? [...pathOf(actor._parent), actor.id] : [];
}

export function actorAt(root: AnyActorRef, path: readonly string[]): AnyActorRef | undefined {
  return path.reduce<AnyActorRef | undefined>((actor, id) => actor?.getSnapshot().children?.[id], root);
}
