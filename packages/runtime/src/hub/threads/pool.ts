import { Piscina } from 'piscina';

// For file tracers, which follow this to all that a thread imports. scripts/bundle.ts writes the file.
new URL('./traced.js', import.meta.url);

/**
 * A pool that starts one host thread for each task, and ends it when the task is aborted. A thread that fails rejects
 * its task, or calls `failedIdle` if it had none.
 */
export function createPool(failedIdle: (cause: unknown) => void = () => {}): Piscina {
  const pool = new Piscina({
    filename: new URL('./door.cjs', import.meta.url).href,
    minThreads: 0,
    // A task past this would wait in silence. The real bounds are `threads` and `limits.ownThreads`.
    maxThreads: 100_000,
    atomics: 'disabled',
    idleTimeout: Number.POSITIVE_INFINITY,
    recordTiming: false,
    // A thread inherits the process's flags, but refuses to load a file under this one.
    ...(process.execArgv.some((flag) => flag.startsWith('--input-type')) && { execArgv: [] }),
  });
  pool.on('error', failedIdle);
  return pool;
}
