import type { CallKey } from '../protocol.js';
import type { NoteOf } from './lives.js';

type Call = NoteOf<'call'>;

/** The answers that one life got, each to be given out once. */
export class RecordedCalls {
  readonly #byOrigin = new Map<number, Call[]>();

  constructor(calls: readonly Call[]) {
    // A step that ran several times made its calls each time. The last answers are those that its result came from.
    const last = new Map(calls.map((call) => [JSON.stringify([call.holder, call.name]), call]));
    for (const call of last.values()) {
      const others = this.#byOrigin.get(call.origin);
      if (others) others.push(call);
      else this.#byOrigin.set(call.origin, [call]);
    }
  }

  take({ origin, name }: CallKey): Call | undefined {
    const calls = this.#byOrigin.get(origin) ?? [];
    const index = calls.findIndex((call) => call.name === name);
    return index === -1 ? undefined : calls.splice(index, 1)[0];
  }

  /** A call of this step or its invokes that has not been made again. With `own`, only the step's. */
  left(origin: number, own: boolean): Call | undefined {
    return this.#byOrigin.get(origin)?.find(({ holder }) => !own || typeof holder === 'number');
  }
}
