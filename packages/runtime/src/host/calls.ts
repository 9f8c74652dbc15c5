import { deepFreeze, fromErrorData, TroupeError, type Untyped } from '@troupe/core';
import type { Answer, Call, CallReport } from '../protocol.js';
import type { Scope } from './scope.js';
import type { Tenant } from './tenant.js';

interface Waiter {
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** The calls that an agent is waiting on. */
export class Calls {
  readonly #tenant: Tenant;
  #waiters: Map<number, Waiter> | undefined;
  #lastId = 0;

  constructor(tenant: Tenant) {
    this.#tenant = tenant;
  }

  make(scope: Scope | undefined, name: string, call: Call): Promise<Untyped> {
    if (this.#tenant.ended || scope?.status === 'cancelled') return Promise.reject(this.#aborted());
    const report: CallReport = { kind: 'call', start: this.#tenant.start, id: ++this.#lastId, call };
    if (scope?.status === 'open' && scope.holder !== undefined) {
      report.key = { holder: scope.holder, name: scope.nextCallName(name) };
    }
    return new Promise((resolve, reject) => {
      this.#waiters ??= new Map();
      this.#waiters.set(report.id, { resolve, reject });
      this.#tenant.steps.dispatch(report);
    });
  }

  settle(id: number, answer: Answer): void {
    const waiter = this.#waiters?.get(id);
    this.#waiters?.delete(id);
    if ('error' in answer) waiter?.reject(fromErrorData(answer.error));
    else waiter?.resolve(deepFreeze(JSON.parse(answer.json)));
  }

  /** Lets the code that waits unwind, so that its `finally` blocks run. */
  abort(): void {
    for (const waiter of this.#waiters?.values() ?? []) waiter.reject(this.#aborted());
    this.#waiters = undefined;
  }

  #aborted(): TroupeError {
    return new TroupeError('ABORTED', `The step or invoke of "${this.#tenant.name}" that made this call has ended.`);
  }
}
