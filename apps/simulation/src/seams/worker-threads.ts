import type { Lane } from '../world/thread.js';
import { world } from '../world/world.js';

export let threadId = 0;

export function setThreadId(id: number): void {
  threadId = id;
}

/** `structuredClone` would take a good part of a seed's time, and nearly all that crosses is plain. */
function copyOf(value: unknown): unknown {
  if (typeof value !== 'function' && (typeof value !== 'object' || value === null)) return value;
  if (Array.isArray(value)) return value.map(copyOf);
  if (Object.getPrototypeOf(value) !== Object.prototype) return structuredClone(value);
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyOf(copy[key]);
  return copy;
}

class Port {
  readonly unread: unknown[] = [];
  other: Port = this;
  #closed = false;
  #wake: (() => void) | undefined;

  /** The port belongs to the thread that listens to it. */
  on(_event: 'message', listener: (message: unknown) => void): this {
    const lane: Lane = { thread: world.thread, tasks: [] };
    const deliver = () => this.unread.length > 0 && listener(this.unread.shift());
    this.#wake = () => world.post(lane, deliver);
    for (const _ of this.unread) this.#wake();
    return this;
  }

  postMessage(message: unknown): void {
    if (this.#closed || this.other.#closed || !world.thread.alive) return;
    this.other.unread.push(copyOf(message));
    this.other.#wake?.();
  }

  close(): void {
    this.#closed = true;
    this.unread.length = 0;
  }
}

export class MessageChannel {
  readonly port1 = new Port();
  readonly port2 = new Port();

  constructor() {
    this.port1.other = this.port2;
    this.port2.other = this.port1;
  }
}

export function receiveMessageOnPort({ unread }: Port): { message: unknown } | undefined {
  return unread.length > 0 ? { message: unread.shift() } : undefined;
}
