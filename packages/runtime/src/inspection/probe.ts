import type { AnyActorRef, InspectionEvent, Subscription } from 'xstate';
import type { Tenant } from '../host/tenant.js';
import type { Interest, ToHub } from '../protocol.js';
import { Tally } from './tally.js';

/** On a host: listens to one start of an agent, for as long as somebody looks at it. */
export class Probe {
  readonly #tenant: Tenant;
  readonly #post: (message: ToHub) => void;
  #interest: Interest = {};
  #root: AnyActorRef | undefined;
  #subscription: Subscription | undefined;
  #tally: Tally | undefined;

  constructor(tenant: Tenant, post: (message: ToHub) => void) {
    this.#tenant = tenant;
    this.#post = post;
  }

  want(interest: Interest): void {
    this.#interest = interest;
    this.attach();
  }

  /** Does nothing until the agent has its actor, and is called again then. */
  attach(): void {
    const tenant = this.#tenant;
    const { behaviour } = tenant;
    this.#root ??= behaviour?.shown;
    const root = this.#root;
    if (!root) return;
    const { watch } = this.#interest;
    if (watch) this.#subscription ??= behaviour.inspect((seen) => this.#see(seen));
    else {
      this.#subscription?.unsubscribe();
      this.#subscription = undefined;
    }
    if (!watch) this.#tally?.end();
    this.#tally = watch ? (this.#tally ?? new Tally(tenant, root, this.#post)) : undefined;
  }

  #see(seen: InspectionEvent): void {
    this.#tally?.see(seen);
  }
}
