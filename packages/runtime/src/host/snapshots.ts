// What XState's persisted snapshots need before they are stored, and after they are restored.
import { messageOf, type Untyped } from '@troupe/core';
import type { AnyActorRef } from 'xstate';
import { Unfit } from './behaviour.js';

/** Takes out the children spawned from inline logic, which a later start could not find, and returns their ids. */
export function dropInline(snapshot: Untyped): string[] {
  const children = snapshot?.children ?? {};
  return Object.keys(children).flatMap((id) => {
    if (typeof children[id].src === 'string') return dropInline(children[id].snapshot);
    delete children[id];
    return [id];
  });
}

/** XState restores what it can and says nothing, which would leave a machine waiting for a child that is not there. */
export function checkRestored(actor: AnyActorRef, stored: Untyped): void {
  const snapshot = actor.getSnapshot();
  if (snapshot.status === 'error') throw new Unfit(messageOf(snapshot.error), { cause: snapshot.error });
  for (const [id, { src, snapshot: inner }] of Object.entries<Untyped>(stored?.children ?? {})) {
    const child = snapshot.children?.[id];
    if (!child) throw new Unfit(`its child actor "${id}" ran the logic "${src}", which the machine no longer has.`);
    if (inner?.status !== 'error') checkRestored(child, inner);
  }
}
