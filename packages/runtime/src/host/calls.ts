import { deepFreeze, fromErrorData, TroupeError, type Untyped } from '@troupe/core';
import type { Call, CallKey, CallReport, Outcome, Response } from '../protocol.js';
import type { Scope } from './scope.js';
import type { Tenant } from './tenant.js';

interface Waiter {
  resolve(answer: Response): void;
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

  /** Resolves with the data of the answer to an ask or a spawn. */
  async request(scope: Scope | undefined, name: string, call: Call): Promise<Untyped> {
    if (scope?.status === 'cancelled') throw this.aborted();
    const answer = await this.make(call, scope?.keyFor(name));
    if ('error' in answer) throw fromErrorData(answer.error);
    return 'json' in answer ? deepFreeze(JSON.parse(answer.json)) : undefined;
  }

  make(call: Call, key: CallKey | undefined): Promise<Response> {
    const report = this.#reportOf(call, key);
    const answer = this.#answerTo(report);
    if (!this.#tenant.ended) this.#tenant.steps.dispatch(report);
    return answer;
  }

  /** Tells the hub at once how a `once` ended, even if the agent has stopped meanwhile. */
  report(outcome: Outcome, key: CallKey): Promise<Response> {
    const report = this.#reportOf(outcome, key);
    this.#tenant.outbox.add(report);
    this.#tenant.outbox.flush();
    return this.#answerTo(report);
  }

  /** Makes a call at once, whatever becomes of the step, and does not wait for the answer. */
  notify(call: Call): void {
    this.#tenant.outbox.add(this.#reportOf(call, undefined));
    this.#tenant.outbox.flush();
  }

  settle(id: number, answer: Response): void {
    this.#waiters?.get(id)?.resolve(answer);
    this.#waiters?.delete(id);
  }

  /** Lets the code that waits unwind, so that its `finally` blocks run. */
  abort(): void {
    for (const waiter of this.#waiters?.values() ?? []) waiter.reject(this.aborted());
    this.#waiters = undefined;
  }

  aborted(): TroupeError {
    return new TroupeError('ABORTED', `The step or invoke of "${this.#tenant.name}" that made this call has ended.`);
  }

  #reportOf(call: Call, key: CallKey | undefined): CallReport {
    return { kind: 'call', start: this.#tenant.start, id: ++this.#lastId, call, key };
  }

  #answerTo({ id }: CallReport): Promise<Response> {
    if (this.#tenant.ended) return Promise.reject(this.aborted());
    return new Promise((resolve, reject) => {
      this.#waiters ??= new Map();
      this.#waiters.set(id, { resolve, reject });
    });
  }
}
