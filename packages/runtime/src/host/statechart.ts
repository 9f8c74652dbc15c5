import { type AgentDefinition, FIND_SELF, matchesAny, messageOf, type TroupeEvent, type Untyped } from '@troupe/core';
import { type AnyActor, type AnyActorLogic, type AnyActorRef, type AnyEventObject, createActor } from 'xstate';
import { actorAt } from './actor-paths.js';
import { type ActorSystem, systemOf } from './actor-system.js';
import { type Behaviour, Unfit } from './behaviour.js';
import { durableScheduler } from './delays.js';
import { Invokes } from './invokes.js';
import type { Delayed } from './saved-state.js';
import type { Scope } from './scope.js';
import { AgentSelf } from './self.js';
import type { Tenant } from './tenant.js';

/** Any XState logic. The actor's system is rewired so that nothing in it moves except within a step. */
export class Statechart implements Behaviour {
  readonly repeatsCalls = false;
  done: { output: unknown } | undefined;
  readonly #tenant: Tenant;
  readonly #logic: AnyActorLogic;
  readonly #flat: boolean;
  readonly #invokes: Invokes;
  readonly #children = new Set<AnyActorRef>();
  #actor: AnyActor | undefined;
  #step: Scope | undefined;
  #failure: { error: unknown } | undefined;
  #warnedOfInline = false;

  constructor(tenant: Tenant, { logic, flat = false }: AgentDefinition) {
    this.#tenant = tenant;
    this.#logic = logic as AnyActorLogic;
    this.#flat = flat;
    this.#invokes = new Invokes(tenant);
  }

  begin(step: Scope, resumed: boolean): undefined {
    const tenant = this.#tenant;
    const clock = {
      setTimeout,
      clearTimeout,
      [FIND_SELF]: (actor: AnyActorRef) => new AgentSelf(tenant, this.#invokes.scopeOf(actor)),
    };
    const snapshot = resumed ? (tenant.saved.state as Untyped) : undefined;
    const logger = (...values: unknown[]) => tenant.log.info(values.map(messageOf).join(' '));
    const actor = createActor(this.#logic, { id: tenant.name, input: tenant.input, snapshot, clock, logger });
    const first = actor.getSnapshot();
    if (resumed && first.status === 'error') throw new Unfit(messageOf(first.error), { cause: first.error });
    this.#actor = actor;
    this.#rewire(systemOf(actor));
    actor.subscribe({
      error: (error) => (this.#failure = { error }),
      complete: () => {
        const { status, output } = actor.getSnapshot();
        if (status === 'done') this.done = { output };
      },
    });
    this.#within(step, () => actor.start());
    this.#invokes.prune();
  }

  #rewire(system: ActorSystem): void {
    const { _relay: relay, _register: register, _unregister: unregister } = system;
    system.scheduler = durableScheduler(this.#tenant);
    // A child spawned without an id is named by this, and XState's own count starts again on each thread.
    system._bookId = () => `${this.#tenant.name}:${this.#tenant.timers.nextToken()}`;
    system._register = (sessionId, actor) => {
      this.#children.add(actor);
      this.#invokes.started(actor, this.#step?.origin);
      return register(sessionId, actor);
    };
    system._unregister = (actor) => {
      this.#children.delete(actor);
      this.#invokes.ended(actor);
      unregister(actor);
    };
    system._relay = (source, target, event) => {
      if (this.#step || this.#tenant.ended) return relay(source, target, event);
      // A promise has settled or a callback has sent something. That is a result, and takes its turn as a step.
      const invoke = source === target ? this.#invokes.scopeOf(target) : undefined;
      this.#tenant.steps.enqueue({
        origin: invoke?.origin,
        progress: true,
        run: (step) => {
          if (invoke?.status === 'open') {
            invoke.status = 'ended';
            for (const output of invoke.outputs ?? []) step.add(output);
          }
          // An actor that was stopped while its message waited has nothing more to say.
          if (source && source.getSnapshot().status === 'stopped') return;
          this.#within(step, () => relay(source, target, event));
        },
      });
    };
  }

  #within(step: Scope, work: () => void): void {
    this.#step = step;
    try {
      work();
    } finally {
      this.#step = undefined;
    }
    if (this.#failure) throw this.#failure.error;
  }

  #shape(event: TroupeEvent): AnyEventObject {
    if (!this.#flat) return event;
    const { data, type } = event;
    return typeof data === 'object' && !Array.isArray(data) ? { ...data, type } : { data, type };
  }

  waits(): boolean {
    return false;
  }

  takes(event: TroupeEvent): boolean {
    const snapshot = this.#actor?.getSnapshot();
    if (typeof snapshot.can !== 'function') return true;
    // A machine may ignore an event in some states, but an asker must not be left waiting on that.
    if (event.replyTo !== undefined) return snapshot.can(this.#shape(event));
    const { events } = snapshot.machine;
    return events.includes('*') || matchesAny(events, event.type);
  }

  handle(event: TroupeEvent, step: Scope, delayed?: Delayed): undefined {
    const root = this.#actor as AnyActor;
    if (!delayed) {
      this.#within(step, () => root.send(this.#shape(event)));
      return;
    }
    const target = actorAt(root, delayed.target);
    if (target) this.#within(step, () => systemOf(root)._relay(actorAt(root, delayed.source), target, delayed.event));
  }

  persist(): unknown {
    // Without the option, XState's development build throws at an inline child, where its usual build does not.
    const snapshot = (this.#actor as Untyped).getPersistedSnapshot({ __unsafeAllowInlineActors: true });
    this.#dropInline(snapshot);
    return snapshot;
  }

  /** A child that was spawned from inline logic has no name by which a later start could find that logic. */
  #dropInline(snapshot: Untyped): void {
    const children = snapshot?.children ?? {};
    for (const id of Object.keys(children)) {
      if (typeof children[id].src === 'string') this.#dropInline(children[id].snapshot);
      else {
        delete children[id];
        const advice = 'Name its logic in setup({ actors }) and spawn it by that name.';
        if (!this.#warnedOfInline)
          this.#tenant.log.warn(`The child actor "${id}" will not survive a restart. ${advice}`);
        this.#warnedOfInline = true;
      }
    }
  }

  stop(): void {
    // After a throw XState leaves the children running, so each is stopped by itself.
    for (const actor of [...this.#children].reverse()) (actor as Untyped)._stop();
  }
}
