import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BroadcastChannel } from 'node:worker_threads';
import type { Sample } from '../flat.js';
import { CHANNEL, ownHeap } from './probe.js';

const ANSWER_MS = 10_000;

let workers = 0;
process.on('worker', (worker) => {
  workers++;
  worker.once('exit', () => workers--);
});

/** A thread that is just starting or ending does not answer, so the question is put again until all do. */
async function heapsOfWorkers(): Promise<number> {
  for (let waitMs = 500; waitMs < 4 * ANSWER_MS; waitMs *= 2) {
    const heaps: number[] = [];
    const channel = new BroadcastChannel(CHANNEL);
    channel.onmessage = ({ data }) => heaps.push(data);
    channel.postMessage('weigh');
    for (let waited = 0; heaps.length !== workers && waited < waitMs; waited += 10) await sleep(10);
    channel.close();
    if (heaps.length === workers) return heaps.reduce((sum, heap) => sum + heap, 0);
  }
  throw new Error('A thread does not say how large its heap is.');
}

function bytesIn(dir: string): number {
  const names = readdirSync(dir, { recursive: true, encoding: 'utf8' });
  return names.reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
}

export async function readGauges(dir: string): Promise<Omit<Sample, 'seconds' | 'agents'>> {
  return {
    heap: (await heapsOfWorkers()) + ownHeap(),
    rss: process.memoryUsage.rss(),
    handles: readdirSync('/proc/self/fd').length,
    threads: readdirSync('/proc/self/task').length,
    disk: bytesIn(dir),
  };
}
