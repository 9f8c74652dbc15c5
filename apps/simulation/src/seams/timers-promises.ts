import { world } from '../world/world.js';

export function setTimeout<Value>(ms: number, value?: Value, { signal }: { signal?: AbortSignal } = {}) {
  return new Promise<Value | undefined>((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', () => reject(signal.reason));
    world.after(Math.max(ms, 1), () => resolve(value));
  });
}

export function setImmediate(): Promise<void> {
  return new Promise((resolve) => world.post(world.thread.immediates, resolve));
}
