import type { AnyActor, AnyActorRef, AnyEventObject } from 'xstate';

/** An XState actor system, with the members that XState uses between actors and leaves out of its published types. */
export type ActorSystem = AnyActor['system'] & {
  _bookId(): string;
  _register(sessionId: string, actor: AnyActorRef): string;
  _unregister(actor: AnyActorRef): void;
  _relay(source: AnyActorRef | undefined, target: AnyActorRef, event: AnyEventObject): void;
};

export function systemOf(actor: AnyActor): ActorSystem {
  return actor.system as ActorSystem;
}
