import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Begins each request when it is due, whether or not the earlier ones have been answered. Its latency runs from that
 * moment, so a stall counts against every request that falls within it.
 */
export async function openLoop(perSecond: number, seconds: number, request: () => Promise<unknown>): Promise<number[]> {
  const start = performance.now();
  const latencies: Promise<number>[] = [];
  for (let index = 0; index < perSecond * seconds; index++) {
    const due = start + (index * 1000) / perSecond;
    while (performance.now() < due) await sleep(due - performance.now());
    latencies.push(request().then(() => performance.now() - due));
  }
  return Promise.all(latencies);
}
