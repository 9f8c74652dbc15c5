import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import { type ErrorData, type Harness, messageOf, TroupeError, toErrorData } from '@troupe/core';
import { type Remote, wrap } from 'comlink';
import type { Piscina } from 'piscina';
import { ControlEndpoint } from '../../control-endpoint.js';
import {
  type HostControl,
  type HostSettings,
  type Sighting,
  Slot,
  type StartOrder,
  type ToHost,
  type ToHub,
} from '../../protocol.js';
import type { Parcel } from '../mail/parcel.js';
import type { Router } from '../mail/router.js';

const ORDERS_PER_MESSAGE = 128;

/** How a thread ended, and whose code it was running. Both numbers are 0 where it cannot be told. */
export interface Loss {
  error: ErrorData;
  start: number;
  seq: number;
}

export interface LinkSettings extends Omit<HostSettings, 'memory' | 'adapter'> {
  harness?: Harness['hosts'];
}

export interface LinkListener {
  reports(link: HostLink, message: Extract<ToHub, { kind: 'reports' }>): void;
  log(line: string, by?: [start: number, work: number]): void;
  sighted?(link: HostLink, sighting: Sighting): void;
  lost(link: HostLink, loss: Loss): void;
}

/** The hub's end of one host thread. */
export class HostLink {
  static #made = 0;
  /** Links are numbered in the order in which they asked for a thread. */
  readonly number = ++HostLink.#made;
  /** Node's `threadId`, once the thread has come up. */
  thread: number | undefined;
  /** How many agents have their seat here. */
  load = 0;
  ended = false;
  readonly parcel: Parcel;
  readonly env: HostSettings['env'];
  readonly #memory = new Float64Array(new SharedArrayBuffer(Object.keys(Slot).length * Float64Array.BYTES_PER_ELEMENT));
  readonly #port: MessagePort;
  readonly #listener: LinkListener;
  readonly #endpoint = new ControlEndpoint((message) => this.post(message));
  /** Comlink holds the endpoint, and so this link, for as long as this lives. So it is let go of at the end. */
  #control: Remote<HostControl> | undefined = wrap<HostControl>(this.#endpoint);
  readonly #orders: StartOrder[] = [];
  readonly #task = new AbortController();
  readonly #callers = new Set<(nothing: undefined) => void>();

  constructor(pool: Piscina, { harness, ...settings }: LinkSettings, router: Router, listener: LinkListener) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1.on('message', (message) => this.#receive(message));
    this.#listener = listener;
    this.env = settings.env;
    this.parcel = router.parcel((delivery) => this.post(delivery));
    const { data, transfer = [] } = harness?.connect(this.#task.signal) ?? {};
    const adapter = harness && { module: harness.module, data };
    const task = { port: port2, settings: { ...settings, adapter, memory: this.#memory.buffer } };
    pool.run(task, { transferList: [port2, ...transfer] as never, signal: this.#task.signal }).catch((cause) => {
      const message = `Its thread ended, as it does on process.exit or when out of memory: ${messageOf(cause)}`;
      this.lose(toErrorData(new TroupeError('THREAD_ENDED', message, { cause })));
    });
  }

  read(slot: keyof typeof Slot): number {
    return this.#memory[Slot[slot]] as number;
  }

  /** Whether it is starting, or importing a module. */
  get loading(): boolean {
    return this.thread === undefined || this.read('importing') > 0;
  }

  post(message: ToHost): void {
    this.#sendOrders();
    if (!this.ended) this.#port.postMessage(message);
  }

  /** Starts that come together cross together, and ahead of whatever is posted after them. */
  start(order: StartOrder): void {
    if (this.#orders.push(order) === 1) queueMicrotask(() => this.#sendOrders());
    if (this.#orders.length === ORDERS_PER_MESSAGE) this.#sendOrders();
  }

  #sendOrders(): void {
    if (this.#orders.length > 0) this.post({ kind: 'start', orders: this.#orders.splice(0) });
  }

  /** Makes a control call. Comlink would wait for ever on a thread that ends, so then it resolves with nothing. */
  call<Result>(make: (control: Remote<HostControl>) => Promise<Result>): Promise<Result | undefined> {
    return new Promise((resolve, reject) => {
      if (!this.#control) return resolve(undefined);
      this.#callers.add(resolve);
      make(this.#control)
        .then(resolve, reject)
        .finally(() => this.#callers.delete(resolve));
    });
  }

  /** Ends the thread, if it has not ended by itself, and tells the listener who was running. */
  lose(error: ErrorData, blame = true): void {
    if (this.ended) return;
    const loss = { error, ...(blame ? this.#running(error.code === 'THREAD_BLOCKED') : { start: 0, seq: 0 }) };
    this.end();
    this.#listener.lost(this, loss);
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.#control = undefined;
    this.#task.abort();
    // The steps and log lines that it had sent still count.
    for (let sent = receiveMessageOnPort(this.#port); sent; sent = receiveMessageOnPort(this.#port)) {
      this.#receive(sent.message);
    }
    this.#port.close();
    for (const resolve of this.#callers) resolve(undefined);
  }

  #running(blocked: boolean): Omit<Loss, 'error'> {
    const [start, seq, lastStart] = [this.read('start'), this.read('seq'), this.read('lastStart')];
    if (!blocked || (start !== 0 && start !== lastStart)) return { start, seq };
    return { start: lastStart, seq: seq || this.read('lastSeq') };
  }

  #receive(message: ToHub): void {
    switch (message.kind) {
      case 'hello':
        this.thread = message.thread;
        break;
      case 'control':
        this.#endpoint.receive(message.data);
        break;
      case 'reports':
        this.#listener.reports(this, message);
        break;
      case 'log':
        this.#listener.log(message.line, message.by);
        break;
      case 'fired':
      case 'traced':
        this.#listener.sighted?.(this, message);
        break;
      case 'fault':
        this.lose(message.error, false);
        break;
      default:
        message satisfies never;
    }
  }
}
