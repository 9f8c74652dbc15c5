import type { Endpoint } from 'comlink';

/** Lets Comlink share a port with the events, so that control calls and mail keep their order. */
export class ControlEndpoint implements Endpoint {
  readonly #listeners = new Set<(event: { data: unknown }) => void>();
  readonly #post: (message: { kind: 'control'; data: unknown }) => void;

  constructor(post: (message: { kind: 'control'; data: unknown }) => void) {
    this.#post = post;
  }

  postMessage(data: unknown): void {
    this.#post({ kind: 'control', data });
  }

  addEventListener(_type: string, listener: unknown): void {
    this.#listeners.add(listener as () => void);
  }

  removeEventListener(_type: string, listener: unknown): void {
    this.#listeners.delete(listener as () => void);
  }

  receive(data: unknown): void {
    for (const listener of this.#listeners) listener({ data });
  }
}
