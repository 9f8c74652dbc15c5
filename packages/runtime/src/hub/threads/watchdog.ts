import { TroupeError, toErrorData } from '@troupe/core';
import type { HostLink } from './host-link.js';

const TICKS_PER_LIMIT = 4;
const MAX_TICK_MS = 60_000;
/** Starting a thread and compiling a module block it, and that is no agent's fault. */
const LOADING_GRACE_MS = 30_000;

/**
 * Ends a thread that has not turned its event loop for `blockedAfterMs`. It counts its own ticks and not the clock,
 * so a hub that was itself held up, or a machine that slept, convicts nobody.
 */
export function watch(link: HostLink, blockedAfterMs: number): void {
  const tickMs = Math.min(blockedAfterMs / TICKS_PER_LIMIT, MAX_TICK_MS);
  let pings = 0;
  let silentMs = 0;
  let loadingMs = 0;
  let seq = 0;
  const interval = setInterval(() => {
    if (link.ended) return clearInterval(interval);
    if (link.read('pongs') >= pings) {
      silentMs = loadingMs = 0;
      seq = link.read('seq');
      pings++;
      return link.post({ kind: 'ping' });
    }
    const loading = link.thread === undefined || (link.read('importing') > 0 && link.read('seq') === 0);
    // A few slow steps may follow quick ones before the host looks at its clock. Each gets the whole time.
    if (link.read('seq') > seq) silentMs = 0;
    seq = Math.max(seq, link.read('seq'));
    if (loading) loadingMs += tickMs;
    else silentMs += tickMs;
    if (silentMs < blockedAfterMs && loadingMs < Math.max(blockedAfterMs, LOADING_GRACE_MS)) return;
    const advice = 'Look for an endless loop, or split the work with await.';
    const message = `Its thread was blocked for longer than blockedAfterMs (${blockedAfterMs} ms). ${advice}`;
    link.lose(toErrorData(new TroupeError('THREAD_BLOCKED', message)));
  }, tickMs).unref();
}
