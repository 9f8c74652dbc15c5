// Each agent springs its trap as late as it can, when its step has the most to roll back.
import { randomUUID } from 'node:crypto';
import { defineAgent, type Self, type TroupeEvent, type WindowResult } from 'troupe';
import { temp } from './charts.js';
import type { Effect, Job } from './protocol.js';
import { report, spring } from './witness.js';

const NEVER_MS = 3_600_000;
const state = { count: 0 };

interface Step {
  event: TroupeEvent;
  state: typeof state;
  self: Self;
}

function takeEffect({ state, self }: Step, job: Job, more?: Partial<Effect>): void {
  self.publish(`out.${self.name}`, { n: job.n, count: ++state.count, ...more });
  spring(job, self.name);
}

export const tally = defineAgent(import.meta, {
  name: 'tally',
  state,
  on: {
    'job.*'(step) {
      if (step.event.data.heavy) step.self.publish('seen', step.event.data);
      step.self.send('relay', 'pass', step.event.data);
      takeEffect(step, step.event.data);
    },
  },
});

export const relay = defineAgent(import.meta, {
  name: 'relay',
  state,
  on: { pass: (step) => takeEffect(step, step.event.data) },
});

export const timer = defineAgent(import.meta, {
  name: 'timer',
  state,
  on: {
    'job.*': ({ event, self }) => self.after(50, 'ring', event.data),
    ring: (step) => takeEffect(step, step.event.data),
  },
});

export const payer = defineAgent(import.meta, {
  name: 'payer',
  state,
  on: {
    async 'job.*'(step) {
      const { n }: Job = step.event.data;
      const receipt = await step.self.once('charge', (key) => {
        const receipt = randomUUID();
        report({ is: 'worked', agent: 'payer', n, key, receipt });
        return receipt;
      });
      report({ is: 'finished', agent: 'payer', n, receipt });
      if (step.event.data.heavy) step.self.publish('seen', { n });
      takeEffect(step, step.event.data, { receipt });
    },
  },
});

export const asker = defineAgent(import.meta, {
  name: 'asker',
  state,
  on: {
    async 'job.heavy'(step) {
      const answer = await step.self.ask('oracle', 'square', step.event.data, { timeoutMs: NEVER_MS });
      takeEffect(step, step.event.data, answer);
    },
  },
});

export const oracle = defineAgent(import.meta, {
  name: 'oracle',
  state,
  on: {
    square(step) {
      step.self.reply({ square: step.event.data.n ** 2 });
      takeEffect(step, step.event.data);
    },
  },
});

export const spawner = defineAgent(import.meta, {
  name: 'spawner',
  state,
  on: {
    async 'job.heavy'(step) {
      await step.self.spawn(temp, { input: { n: step.event.data.n } });
      takeEffect(step, step.event.data);
    },
  },
});

export const planner = defineAgent(import.meta, {
  name: 'planner',
  state,
  on: {
    async 'job.heavy'(step) {
      const { data } = step.event;
      await step.self.workspace.addTask({ id: `task-${data.n}`, title: 'Work', data });
      takeEffect(step, data);
    },
  },
});

export const worker = defineAgent(import.meta, {
  name: 'worker',
  on: {
    async 'troupe.task.ready'({ event, self }) {
      const { id, data: job } = event.data;
      if (!(await self.workspace.claim(id))) return;
      spring(job, 'claimed', self.name);
      await self.workspace.complete(id);
      self.publish('out.board', { n: job.n });
      spring(job, 'completed', self.name);
    },
  },
});

export const chair = defineAgent(import.meta, {
  name: 'chair',
  state,
  window: { opensOn: 'job.heavy', collects: 'seen', ms: 300, expects: ['tally', 'payer'], closeEarly: true },
  on: {
    'troupe.window.closed'(step) {
      const { trigger, arrived, missing }: WindowResult = step.event.data;
      takeEffect(step, trigger.data, { arrived: arrived.map(({ source, data }) => [source, data.n]), missing });
    },
  },
});
