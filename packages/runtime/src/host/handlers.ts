import { type AgentDefinition, type Handler, patternsFor, TroupeError, type TroupeEvent } from '@troupe/core';
import { type AnyActor, createActor, fromTransition } from 'xstate';
import type { Behaviour } from './behaviour.js';
import { decodeState, encodeState } from './saved-state.js';
import type { Scope } from './scope.js';
import { AgentSelf } from './self.js';
import type { Tenant } from './tenant.js';

const STARTED = { type: 'troupe.step.start' } as TroupeEvent;
const FINISHED = 'troupe.step.finished';
const MAX_CACHED_TYPES = 1000;

interface Route {
  handler: Handler | undefined;
  /** Known from the function's kind, or learnt when it first returns a promise. */
  waits: boolean;
}

const routesByDefinition = new WeakMap<AgentDefinition, Map<string, Route>>();

function findRoute({ on = {} }: AgentDefinition, type: string): Route {
  // An agent that subscribes to the runtime's events by name may still take them with `*`.
  const pattern = [...patternsFor(type), '*'].find((candidate) => Object.hasOwn(on, candidate));
  const handler = pattern === undefined ? undefined : on[pattern];
  return { handler, waits: handler?.constructor.name === 'AsyncFunction' };
}

/** `state` and `on` as XState transition logic. An async handler takes two transitions: its event, then its result. */
export class Handlers implements Behaviour {
  readonly repeatsCalls = true;
  readonly done = undefined;
  readonly #tenant: Tenant;
  readonly #definition: AgentDefinition;
  readonly #routes: Map<string, Route>;
  #actor: AnyActor | undefined;
  #step: Scope | undefined;
  #route: Route | undefined;
  #pending: PromiseLike<unknown> | undefined;
  #failure: { error: unknown } | undefined;

  constructor(tenant: Tenant, definition: AgentDefinition) {
    this.#tenant = tenant;
    this.#definition = definition;
    this.#routes = routesByDefinition.get(definition) ?? new Map();
    routesByDefinition.set(definition, this.#routes);
  }

  begin(step: Scope, resumed: boolean): Promise<void> | undefined {
    const { name, saved, limits } = this.#tenant;
    const { state = {}, start } = this.#definition;
    const initial = resumed ? saved.state : decodeState(encodeState({ state }, name, limits.stateBytes)).state;
    const logic = fromTransition(
      (current: unknown, event: TroupeEvent) => this.#transition(current, event),
      () => initial,
    );
    this.#actor = createActor(logic, { id: name });
    this.#actor.subscribe({ error: (error) => (this.#failure = { error }) });
    this.#actor.start();
    return resumed || !start ? undefined : this.#run({ handler: start as Handler, waits: false }, STARTED, step);
  }

  waits(type: string): boolean {
    return this.#routeFor(type).waits;
  }

  takes(event: TroupeEvent): boolean {
    return this.#routeFor(event.type).handler !== undefined;
  }

  handle(event: TroupeEvent, step: Scope): Promise<void> | undefined {
    return this.#run(this.#routeFor(event.type), event, step);
  }

  persist(): unknown {
    return this.#actor?.getSnapshot().context;
  }

  stop(): void {
    this.#route = undefined;
    this.#actor?.stop();
  }

  #routeFor(type: string): Route {
    let route = this.#routes.get(type);
    if (!route) {
      if (this.#routes.size === MAX_CACHED_TYPES) this.#routes.clear();
      route = findRoute(this.#definition, type);
      this.#routes.set(type, route);
    }
    return route;
  }

  #run(route: Route, event: TroupeEvent, step: Scope): Promise<void> | undefined {
    this.#route = route;
    this.#step = step;
    this.#send(event);
    const pending = this.#pending;
    if (pending === undefined) return undefined;
    this.#pending = undefined;
    route.waits = true;
    return Promise.resolve(pending).then((data) => this.#send({ type: FINISHED, data } as TroupeEvent));
  }

  #send(event: TroupeEvent): void {
    if (this.#tenant.ended) return;
    (this.#actor as AnyActor).send(event);
    if (this.#failure) throw this.#failure.error;
  }

  #transition(state: unknown, event: TroupeEvent): unknown {
    if (event.type === FINISHED) return this.#next(state, event.data);
    const handler = this.#route?.handler;
    if (handler === undefined) return state;
    const returned = handler({ event, state, self: new AgentSelf(this.#tenant, this.#step) });
    if (returned === undefined) return state;
    if (typeof returned?.then !== 'function') return this.#next(state, returned);
    this.#pending = returned;
    return state;
  }

  #next(state: unknown, returned: unknown): unknown {
    if (returned === undefined) return state;
    const declared = this.#definition.state;
    if (typeof returned === 'object' || typeof declared !== 'object' || declared === null) return returned;
    // Such as `({ state }) => state.count++`, which would otherwise replace the whole state with a number.
    const advice = 'Return the next state, or nothing to keep it.';
    const message = `A handler of "${this.#tenant.name}" returned a ${typeof returned} as its state. ${advice}`;
    throw new TroupeError('INVALID_STATE', message);
  }
}
