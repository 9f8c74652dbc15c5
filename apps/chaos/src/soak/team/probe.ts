// Node gives a thread no view of another's heap. So this is preloaded into every thread, and answers for it.
import { BroadcastChannel, isMainThread } from 'node:worker_threads';

export const CHANNEL = 'soak-probe';

export function ownHeap(): number {
  // What the first collection finalizes is freed by the second.
  for (const _pass of [1, 2]) (globalThis.gc as () => void)();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

if (!isMainThread) {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = ({ data }) => data === 'weigh' && channel.postMessage(ownHeap());
  channel.unref();
}
