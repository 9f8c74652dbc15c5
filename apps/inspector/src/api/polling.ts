import { useEffect, useEffectEvent } from 'react';

const sleepers = new Set<() => void>();

/** Ends every poll's wait, so that what a person has just changed shows at once. */
export function pollNow(): void {
  for (const wake of [...sleepers]) wake();
}

function rest(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      sleepers.delete(wake);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    sleepers.add(wake);
    signal.addEventListener('abort', wake);
  });
}

const MAX_REST_MS = 3000;

/**
 * Runs `work` again and again while the component is on screen and the tab is visible, and starts over when `key`
 * changes. A `key` of `undefined` stops it. `work` must not reject. A team that is slow to answer is asked less often.
 */
export function usePolling(key: string | undefined, everyMs: number, work: (signal: AbortSignal) => Promise<void>) {
  const run = useEffectEvent(work);
  useEffect(() => {
    if (key === undefined) return;
    let running = new AbortController();
    const loop = async ({ signal }: AbortController) => {
      while (!signal.aborted) {
        const began = performance.now();
        await run(signal);
        const breather = Math.min(2 * (performance.now() - began), MAX_REST_MS);
        if (!signal.aborted) await rest(Math.max(everyMs, breather), signal);
      }
    };
    const restart = () => {
      running.abort();
      running = new AbortController();
      if (!document.hidden) void loop(running);
    };
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      running.abort();
      document.removeEventListener('visibilitychange', restart);
    };
  }, [key, everyMs]);
}
