import type { AnyActorRef } from 'xstate';

/** The ids from the root down to an actor, which name it in any later start too. */
export function pathOf(actor: AnyActorRef): string[] {
  return actor._parent ? [...pathOf(actor._parent), actor.id] : [];
}

export function actorAt(root: AnyActorRef, path: readonly string[]): AnyActorRef | undefined {
  return path.reduce<AnyActorRef | undefined>((actor, id) => actor?.getSnapshot().children?.[id], root);
}

/**
 * `spawnChild` with no id files its child under "undefined", in place of the last such child. There it has no path, so
 * its delays would be lost, and it would not be stored.
 */
export function fileUnderOwnIds(actors: readonly AnyActorRef[]): void {
  const misfiled = actors.flatMap((actor) => {
    const siblings = actor._parent?.getSnapshot().children;
    return siblings?.undefined && !siblings[actor.id] ? [{ actor, siblings }] : [];
  });
  for (const { actor, siblings } of misfiled) {
    if (siblings.undefined === actor) delete siblings.undefined;
    if (actor.getSnapshot().status === 'active') siblings[actor.id] = actor;
  }
}
