import type { ResultMark } from '../protocol.js';
import type { Result, Results } from './results.js';
import type { Tenant } from './tenant.js';

const RealDate = Date;
let offset = 0;

/** A replay has its thread to itself. The clock is shifted and not stopped, so that code which waits for it goes on. */
function shiftClock(): void {
  if (globalThis.Date !== RealDate) return;
  const now = () => RealDate.now() + offset;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length > 0 ? args : [now()], subclass),
    get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
  });
}

const keyOf = (mark: ResultMark): string => (mark.kind === 'stray' ? '' : JSON.stringify([mark.kind, mark.target]));

/** An agent's results and clock in a replay, where the record decides what comes when. */
export class Rehearsal implements Results {
  readonly #tenant: Tenant;
  /** The newest from each actor. An older one is from an invoke that has been left since. */
  readonly #arrived = new Map<string, Result>();
  #expected: string | undefined;

  constructor(tenant: Tenant, time: number) {
    this.#tenant = tenant;
    shiftClock();
    this.setClock(time);
  }

  setClock(time: number): void {
    offset = time - RealDate.now();
  }

  expect(mark: ResultMark): void {
    this.#expected = keyOf(mark);
    const recorded = mark.kind === 'message' && this.#tenant.behaviour.recall?.(mark);
    if (recorded) this.#arrived.set(this.#expected, recorded);
    this.#tenant.wake();
  }

  add(result: Result): boolean {
    const { mark } = result;
    if (mark.kind === 'promise' || (mark.kind === 'message' && mark.event === undefined)) {
      this.#arrived.set(keyOf(mark), result);
    }
    return true;
  }

  get ready(): boolean {
    return this.#expected !== undefined && this.#arrived.has(this.#expected);
  }

  take(): Result {
    const key = this.#expected as string;
    const result = this.#arrived.get(key) as Result;
    this.#arrived.delete(key);
    this.#expected = undefined;
    return result;
  }
}
