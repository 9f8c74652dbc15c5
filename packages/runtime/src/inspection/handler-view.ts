import type { TroupeEvent } from '@troupe/core';
import type { AnyActorRef, InspectionEvent } from 'xstate';

/** A handler agent's real actor takes a whole run of steps in one transition. This shows them one by one. */
export class HandlerView {
  readonly actor: AnyActorRef;
  #listener: ((seen: InspectionEvent) => void) | undefined;

  constructor(id: string, state: () => unknown) {
    this.actor = { id, getSnapshot: () => ({ status: 'active', context: state() }) } as AnyActorRef;
  }

  listen(listener: (seen: InspectionEvent) => void): void {
    this.#listener = listener;
  }

  before(event: TroupeEvent): void {
    this.#listener?.({ type: '@xstate.event', rootId: '', actorRef: this.actor, sourceRef: undefined, event });
  }

  after(event: TroupeEvent, pending: Promise<void> | undefined): Promise<void> | undefined {
    if (pending) return pending.then(() => this.after(event, undefined));
    const { actor } = this;
    this.#listener?.({ type: '@xstate.snapshot', rootId: '', actorRef: actor, event, snapshot: actor.getSnapshot() });
    return undefined;
  }
}
