import { BroadcastChannel } from 'node:worker_threads';
import { defineAgent } from 'troupe';
import { z } from 'zod';

export const WINDOW_MS = 800;

/** A spinning agent reads no mail, so it hands out a flag in shared memory by which it can be stopped. */
export const SPINNER_CHANNEL = 'bench.spinner';

const sighting = z.object({ n: z.int(), openedAt: z.number(), closedAt: z.number(), seenAt: z.number() });

export type Sighting = z.output<typeof sighting>;

export const owner = defineAgent(import.meta, {
  name: 'owner',
  events: { 'window.seen': sighting },
  window: { opensOn: 'question', collects: 'observation', ms: WINDOW_MS, expects: ['observer', 'spinner-0'] },
  on: {
    'troupe.window.closed': ({ event, self }) => {
      const seenAt = Date.now();
      const { trigger } = event.data;
      self.publish('window.seen', { n: trigger.data.n, openedAt: trigger.time, closedAt: event.time, seenAt });
    },
  },
});

export const observer = defineAgent(import.meta, {
  name: 'observer',
  on: { question: ({ event, self }) => self.publish('observation', { n: event.data.n }) },
});

export const spinner = defineAgent(import.meta, {
  name: 'spinner',
  thread: 'own',
  replies: { spin: z.object({ from: z.number(), until: z.number() }) },
  on: {
    spin: ({ self }) => {
      const stop = new Int32Array(new SharedArrayBuffer(4));
      const channel = new BroadcastChannel(SPINNER_CHANNEL);
      const from = Date.now();
      channel.postMessage(stop);
      while (Atomics.load(stop, 0) === 0);
      channel.close();
      self.reply({ from, until: Date.now() });
    },
  },
});
