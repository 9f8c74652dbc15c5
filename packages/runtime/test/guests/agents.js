import { ask, defineAgent, publish, reply, selfOf } from 'troupe';
import { createMachine, fromPromise, setup } from 'xstate';
import * as z from 'zod';
import { say, waitFor } from '../fixtures/puppet.js';

const cents = z.object({ cents: z.number().int() });

export const analyst = defineAgent(import.meta, {
  name: 'analyst',
  description: 'Adds up sales.',
  release: '2.1.0',
  capabilities: ['analytics'],
  input: z.object({ since: z.number().default(0) }).optional(),
  events: { 'sale.made': cents, 'sales.total': cents },
  replies: { 'total.asked': cents },
  state: { cents: 0 },
  on: {
    'sale.made'({ event, state, self }) {
      state.cents += event.data.cents;
      self.publish('sales.total', state);
    },
    'total.asked': ({ state, self }) => self.reply(state),
  },
});

export const greedy = defineAgent(import.meta, {
  name: 'greedy',
  role: 'admin',
  permissions: { publishes: ['refund.*'], secrets: ['BANK_KEY'] },
  on: {
    'sale.made': ({ self }) => self.publish('refund.made'),
    async pry({ self }) {
      const codeOf = async (act) => act().catch(({ code }) => code);
      self.reply([await codeOf(async () => self.secrets.get('BANK_KEY')), await codeOf(() => self.workspace.tasks())]);
    },
  },
});

export const porter = defineAgent(import.meta, {
  name: 'porter',
  logic: setup({ actions: { lock: publish('door.locked') } }).createMachine({
    initial: 'shut',
    states: {
      shut: { on: { 'door.knock': { target: 'checking', actions: publish('door.heard') } } },
      checking: {
        invoke: {
          src: ask('desk', 'visitor.check'),
          input: { cents: 0 },
          onDone: { target: 'open', actions: reply(({ event }) => event.output) },
        },
      },
      open: { after: { 1: { target: 'shut', actions: [publish('door.shut'), 'lock'] } } },
    },
  }),
});

export const chair = defineAgent(import.meta, {
  name: 'chair',
  window: { opensOn: 'motion.put', collects: 'vote.*', ms: 600_000, expects: ['voter'], closeEarly: true },
  on: {
    'troupe.window.closed'({ event, self }) {
      const { trigger, arrived, latest } = event.data;
      self.publish(
        'motion.decided',
        [trigger, ...arrived, latest.voter].map(({ type }) => type),
      );
    },
  },
});

/** Says which type each event had for it, and does what the event tells it to. */
export const parrot = defineAgent(import.meta, {
  name: 'parrot',
  subscribes: ['sale.*'],
  on: {
    async '*'({ event, self }) {
      say(self, event.type);
      const { call, args } = event.data;
      if (call === 'spawn') await self.spawn(analyst);
      else if (call) await self[call](...args);
      if (event.replyTo) self.reply(event.type);
    },
  },
});

/** Reports each job, ask and task under its input's `tag`. Other fields of the input make it misbehave. */
export const worker = defineAgent(import.meta, {
  name: 'worker',
  subscribes: ['job', 'troupe.task.ready'],
  state: { jobs: 0 },
  async start({ self }) {
    const { tag, startGate, broken, tickMs } = self.input;
    if (tickMs) self.every(tickMs, 'tick');
    self.publish('worker.began', { tag });
    say(self, `${tag} starts`);
    if (startGate) await waitFor(startGate);
    if (broken === 'throws') throw new Error('No licence.');
    if (broken === 'exits') process.exit(1);
    while (broken === 'spins');
  },
  on: {
    job({ event, state, self }) {
      state.jobs++;
      self.publish('job.done', { n: event.data.n, by: self.input.tag });
    },
    count: ({ state, self }) => self.reply(state.jobs),
    echo: ({ event, self }) => self.reply({ n: event.data.n, by: self.input.tag }),
    async charge({ event, self }) {
      const { tag, gate, spins } = self.input;
      const paidBy = await self.once('pay', () => tag);
      say(self, `${tag} has paid`);
      while (spins);
      if (gate) await waitFor(gate);
      self.publish('charged', { paidBy, by: tag });
      if (event.replyTo) self.reply(tag);
    },
    // The first in the place takes the ask, and never answers it.
    ponder: ({ self }) => (self.input.tag === 'old' ? say(self, 'ponders') : self.reply(self.input.tag)),
    tick: ({ self }) => say(self, `${self.input.tag} ticks`),
    hire: async ({ self }) => self.reply(await self.spawn(analyst)),
    'troupe.task.ready': async ({ event, self }) => void (await self.workspace.claim(event.data.id)),
    async 'troupe.assignment'({ event, self }) {
      say(self, `${self.input.tag} is given ${event.data.id}: ${event.data.reason}`);
      if (self.input.tag !== 'old') await self.workspace.complete(event.data.id, { result: self.input.tag });
    },
  },
});

/** Publishes the `seq` of each event that it finishes. Its input can hold it up in one, or have it fail on one. */
export const scribe = defineAgent(import.meta, {
  name: 'scribe',
  subscribes: ['job'],
  on: {
    async '*'({ event, self }) {
      const { gate, at = 0, failsOn } = self.input ?? {};
      say(self, `reads ${event.data.n}`);
      if (gate && event.data.n === at) await waitFor(gate);
      if (event.data.n === failsOn) throw new Error('Illegible.');
      self.publish('read', { n: event.data.n, seq: event.seq, copy: await self.once('copy', () => event.data.n) });
      if (event.replyTo) self.reply(event.data.n);
    },
  },
});

/** A statechart that takes an ask, and works on it in an invoked promise. */
export const slowChart = defineAgent(import.meta, {
  name: 'slow-chart',
  logic: createMachine({
    initial: 'idle',
    states: {
      idle: { on: { echo: 'busy' } },
      busy: {
        invoke: {
          src: fromPromise((args) => say(selfOf(args), 'works') ?? waitFor(selfOf(args).input.gate)),
          onDone: { target: 'idle', actions: reply({ by: 'chart' }) },
        },
      },
    },
  }),
});

export const mayfly = defineAgent(import.meta, {
  name: 'mayfly',
  logic: createMachine({ initial: 'over', states: { over: { type: 'final' } } }),
});

export const unplugged = defineAgent(import.meta, {
  name: 'unplugged',
  resources: { open: () => Promise.reject(new Error('No database.')) },
  on: { job() {} },
});
