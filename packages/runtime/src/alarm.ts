import { type Cancel, type Clock, MAX_TIMER_MS } from '@troupe/core';

/** Calls `ring` once the clock reads `due`: never earlier, and however far off that is. */
export function alarm(due: number, ring: () => void): Cancel {
  let timeout: NodeJS.Timeout;
  const arm = () => {
    const delay = Math.min(Math.max(due - Date.now(), 0), MAX_TIMER_MS);
    timeout = setTimeout(() => (Date.now() >= due ? ring() : arm()), delay);
  };
  arm();
  return () => clearTimeout(timeout);
}

export const realClock: Clock = { now: () => Date.now(), alarm };

/** Waits for `work`, but no longer than `ms`, and says whether it was in time. */
export async function within(ms: number, work: Promise<unknown>): Promise<boolean> {
  let cancel: Cancel | undefined;
  const late = new Promise<boolean>((resolve) => {
    // The extra turn lets in an answer that arrived while this thread was busy.
    cancel = alarm(Date.now() + ms, () => setImmediate(resolve, false));
  });
  try {
    return await Promise.race([work.then(() => true), late]);
  } finally {
    cancel?.();
  }
}
