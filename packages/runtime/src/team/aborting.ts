import { TroupeError } from '@troupe/core';
import { deferred } from '../deferred.js';

export function checkNotAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new TroupeError('ABORTED', 'The start of the team was aborted.', { cause: signal.reason });
}

/** An import cannot be called off, and may never end, so it is left behind. */
export async function unlessAborted<Result>(
  signal: AbortSignal | undefined,
  loading: Promise<Result>,
): Promise<Result> {
  const aborted = deferred();
  const abort = () => aborted.resolve();
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  await Promise.race([loading, aborted.promise]).finally(() => signal?.removeEventListener('abort', abort));
  checkNotAborted(signal);
  return loading;
}
