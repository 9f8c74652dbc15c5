// The bundler puts these in place of the globals of the same names, in the product and in its libraries.
import { EPOCH, type Timer, world } from '../world/world.js';

type Callback = (...args: unknown[]) => void;

class Timeout {
  timer: Timer | undefined;

  unref(): this {
    return this;
  }
}

export function setTimeout(callback: Callback, ms = 0, ...args: unknown[]): Timeout {
  const timeout = new Timeout();
  timeout.timer = world.after(Math.max(ms, 1), () => callback(...args));
  return timeout;
}

export function setInterval(callback: Callback, ms: number): Timeout {
  const timeout = new Timeout();
  const arm = () => {
    timeout.timer = world.after(Math.max(ms, 1), () => {
      arm();
      callback();
    });
  };
  arm();
  return timeout;
}

export function clearTimeout(timeout: Timeout | undefined): void {
  if (timeout?.timer) timeout.timer.task = undefined;
}

export function setImmediate(callback: Callback, ...args: unknown[]): void {
  world.post(world.thread.immediates, () => callback(...args));
}

export const performance = { now: (): number => world.readClock() };

/** Comlink sends a message when a proxy is collected, and no seed decides when that is. */
class NoFinalizers {
  register(): void {}
  unregister(): void {}
}

const now = (): number => EPOCH + Math.floor(world.now);
const random = (): number => world.random.next();

export {
  clearTimeout as clearInterval,
  NoFinalizers as FinalizationRegistry,
  now as 'Date.now',
  random as 'Math.random',
};
