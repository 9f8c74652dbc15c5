import type { Logger } from 'pino';
import { messageOf } from './errors.js';

/** A user's listener that the hub can call: what it throws or rejects with goes to the log. */
export function guarded<Args extends unknown[]>(
  listener: (...args: Args) => unknown,
  log: Logger,
  whose: string,
): (...args: Args) => void {
  return async (...args) => {
    try {
      await listener(...args);
    } catch (err) {
      log.error({ err }, `${whose} threw: ${messageOf(err)}`);
    }
  };
}
