import { types } from 'node:util';
import { TroupeError, type Untyped } from '@troupe/core';
import { decode, encode, type Reference, type References } from './codec.js';
import { Line, type LineEnd } from './line.js';
import type { Message, Operation, Outcome } from './protocol.js';
import { OPERATIONS, proxyOf } from './proxy.js';

type Settle = (threw: boolean, value: unknown) => void;

/** Lets two threads use each other's functions and objects as their own: a plain call blocks, and a promise does not. */
export class Peer implements References {
  readonly #line: Line;
  readonly #patienceMs: number;
  /** This side's objects. The index is the `id`. */
  readonly #own: object[] = [];
  readonly #foreign = new Map<number, object>();
  readonly #references = new WeakMap<object, Reference>();
  readonly #unsettled = new Map<number, Settle>();
  readonly #responses = new Map<number, { threw: boolean; value: unknown }>();
  #lastCall = 0;
  #closed = false;

  constructor(end: LineEnd, patienceMs: number) {
    this.#patienceMs = patienceMs;
    this.#line = new Line(
      end,
      (message) => this.#receive(message),
      () => this.close(),
    );
  }

  knows(value: object): boolean {
    return this.#references.has(value);
  }

  /** From now on, the value stays here even if it is plain data. */
  refer(value: object): Reference {
    const known = this.#references.get(value);
    if (known) return known;
    const reference = this.#introduce(value, this.#own.push(value) - 1);
    this.#references.set(value, reference);
    return reference;
  }

  resolve(reference: Reference): unknown {
    const { id } = reference;
    if (reference.kind === 'yours') return this.#own[id];
    const value = this.#foreign.get(id) ?? this.#represent(reference);
    this.#foreign.set(id, value);
    this.#references.set(value, { kind: 'yours', id });
    return value;
  }

  /** From now on the other side's functions do nothing, as an agent's do once it has stopped. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#line.post({ kind: 'closed' });
    this.#line.close();
    const gone = new TroupeError('ABORTED', "The agent's thread has ended.");
    for (const settle of this.#unsettled.values()) settle(true, gone);
    this.#unsettled.clear();
  }

  #introduce(value: object, id: number): Reference {
    const tell: Settle = (threw, result) =>
      this.#line.post({ kind: 'settled', id, outcome: this.#outcome(threw, result) });
    if (types.isPromise(value)) {
      value.then(
        (result) => tell(false, result),
        (error) => tell(true, error),
      );
      return { kind: 'promise', id };
    }
    if (types.isProxy(value) || !(value instanceof AbortSignal)) {
      return { kind: typeof value === 'function' ? 'function' : Array.isArray(value) ? 'list' : 'object', id };
    }
    value.addEventListener('abort', () => tell(true, value.reason));
    return { kind: 'signal', id, reason: value.aborted ? encode(value.reason, this) : undefined };
  }

  #represent(reference: Exclude<Reference, { kind: 'yours' }>): object {
    if (reference.kind === 'signal') {
      const controller = new AbortController();
      if (reference.reason) controller.abort(decode(reference.reason, this));
      else this.#unsettled.set(reference.id, (_, reason) => controller.abort(reason));
      return controller.signal;
    }
    if (reference.kind !== 'promise') {
      const request = (operation: Operation, args: unknown[]) => this.#request(operation, args);
      return proxyOf(reference.kind, { request, gone: () => this.#closed });
    }
    const promise = new Promise((resolve, reject) => {
      this.#unsettled.set(reference.id, (threw, value) => {
        // The end of a thread must not fail the test's process as an unhandled rejection.
        if (this.#closed) promise.catch(() => {});
        (threw ? reject : resolve)(value);
      });
    });
    return promise;
  }

  #request(operation: Operation, args: unknown[]): Untyped {
    if (this.#closed) return undefined;
    const call = ++this.#lastCall;
    this.#line.post({ kind: 'request', call, operation, args: args.map((arg) => encode(arg, this)) });
    this.#line.blockUntil(() => this.#closed || this.#responses.has(call), this.#patienceMs);
    const response = this.#responses.get(call);
    this.#responses.delete(call);
    if (!response) {
      if (this.#closed) return undefined;
      const message = `A stand-in called into its agent's thread, which did not answer within ${this.#patienceMs} ms.`;
      throw new TroupeError('THREAD_BLOCKED', message);
    }
    if (response.threw) throw response.value;
    return response.value;
  }

  #outcome(threw: boolean, value: unknown, held = false): Outcome {
    try {
      return { threw, value: encode(value, this, held) };
    } catch (error) {
      return { threw: true, value: encode(error, this) };
    }
  }

  #perform({ operation, args }: Extract<Message, { kind: 'request' }>): Outcome {
    try {
      const [target, ...rest] = args.map((arg) => decode(arg, this));
      return this.#outcome(false, OPERATIONS[operation](target, ...rest), operation === 'get');
    } catch (error) {
      return this.#outcome(true, error);
    }
  }

  #receive(message: Message): void {
    switch (message.kind) {
      case 'request':
        this.#line.post({ kind: 'response', call: message.call, outcome: this.#perform(message) });
        break;
      case 'response':
        // It is decoded at once, because the next message may settle a promise in it.
        this.#responses.set(message.call, { ...message.outcome, value: decode(message.outcome.value, this) });
        break;
      case 'settled':
        this.#unsettled.get(message.id)?.(message.outcome.threw, decode(message.outcome.value, this));
        this.#unsettled.delete(message.id);
        break;
      case 'closed':
        this.close();
        break;
      default:
        message satisfies never;
    }
  }
}
