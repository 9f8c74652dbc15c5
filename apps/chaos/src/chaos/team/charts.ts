import { randomUUID } from 'node:crypto';
import { defineAgent, once, publish, selfOf } from 'troupe';
import { assign, createMachine, setup } from 'xstate';
import type { Job } from './protocol.js';
import { report, spring } from './witness.js';

const stamp = once<string, Job>('stamp', (key, { input: { n } }) => {
  const receipt = randomUUID();
  report({ is: 'worked', agent: 'chart', n, key, receipt });
  return receipt;
});

/** It takes the jobs in its context one at a time, through a delay and an invoked `once`. */
export const chart = defineAgent(import.meta, {
  name: 'chart',
  logic: setup({
    types: { context: {} as { queue: Job[]; count: number }, events: {} as { type: 'job.heavy'; data: Job } },
    actors: { stamp },
  }).createMachine({
    context: { queue: [], count: 0 },
    initial: 'idle',
    on: {
      'job.heavy': {
        actions: [
          assign({ queue: ({ context, event }) => [...context.queue, event.data] }),
          ({ event }) => spring(event.data, 'chart'),
        ],
      },
    },
    states: {
      idle: { always: { guard: ({ context }) => context.queue.length > 0, target: 'waiting' } },
      waiting: { after: { 5: 'stamping' } },
      stamping: {
        invoke: {
          src: 'stamp',
          input: ({ context }) => context.queue[0] as Job,
          onDone: {
            target: 'idle',
            actions: [
              (args) => {
                const [job, receipt] = [args.context.queue[0] as Job, args.event.output];
                report({ is: 'finished', agent: 'chart', n: job.n, receipt });
                selfOf(args).publish('out.chart', { n: job.n, count: args.context.count + 1, receipt });
                spring(job, 'stamped', 'chart');
              },
              assign(({ context }) => ({ queue: context.queue.slice(1), count: context.count + 1 })),
            ],
          },
        },
      },
    },
  }),
});

export const temp = defineAgent(import.meta, {
  name: 'temp',
  logic: createMachine({
    initial: 'working',
    states: {
      working: { after: { 20: 'done' } },
      done: { type: 'final', entry: publish('out.temp', (args) => selfOf(args).input) },
    },
  }),
});
