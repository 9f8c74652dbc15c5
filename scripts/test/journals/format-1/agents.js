// The code that the journals beside it were written with. Like them, it must work unchanged in every release.
import { defineAgent, defineTeam, publish, supervisor } from 'troupe';
import { a2aAgent } from 'troupe/a2a';
import { claudeAgent, tool } from 'troupe/claude';
import { createMachine, setup } from 'xstate';
import { z } from 'zod';
import { PEER_URL } from './peer.js';

export const HOUR = 3_600_000;

/** Tells the run that wrote the journal from the one that opens it. */
const isWriting = (self) => self.secrets.get('RUN') === 'the-first-run';

const catalogue = defineAgent(import.meta, {
  name: 'catalogue',
  state: { copies: new Map(), shelves: new Set(), opened: new Date(0), pages: 0n },
  on: {
    'book.bought'({ event: { data }, state }) {
      state.copies.set(data.title, (state.copies.get(data.title) ?? 0) + 1);
      state.shelves.add(data.title[0]);
      state.pages += BigInt(data.pages);
    },
    'book.torn'({ event, self }) {
      if (isWriting(self)) throw new Error('There is no glue.');
      self.publish('book.mended', event.data);
    },
    'stock.asked': ({ state, self }) =>
      self.reply([[...state.copies], [...state.shelves], state.opened.getTime(), `${state.pages * 1n}`]),
  },
});

const bell = defineAgent(import.meta, {
  name: 'bell',
  on: {
    'bell.set'({ self }) {
      self.after(HOUR, 'bell.due', 'once', { id: 'closing' });
      self.every(HOUR, 'bell.due', 'hourly', { id: 'chime' });
    },
    'bell.due': ({ event, self }) => self.publish('bell.rang', event.data),
  },
});

const term = createMachine({
  initial: 'running',
  states: { running: { after: { [HOUR]: 'over' } }, over: { type: 'final' } },
});

const loan = defineAgent(import.meta, {
  name: 'loan',
  logic: setup({ actors: { term } }).createMachine({
    context: { title: 'Emma' },
    initial: 'shelved',
    states: {
      shelved: { on: { 'loan.begun': 'out' } },
      out: { invoke: { src: 'term', onDone: 'overdue' } },
      overdue: { entry: publish('loan.overdue', ({ context }) => context) },
    },
  }),
});

const fines = defineAgent(import.meta, {
  name: 'fines',
  on: {
    async 'fine.due'({ self }) {
      const chargedWhileWriting = await self.once('charge', () => isWriting(self));
      self.publish('fine.paid', { chargedWhileWriting, receipt: await self.ask('till', 'receipt.asked') });
    },
  },
});

const till = defineAgent(import.meta, { name: 'till', on: { 'receipt.asked': ({ self }) => self.reply('R-1') } });

const chair = defineAgent(import.meta, {
  name: 'chair',
  window: { opensOn: 'vote.opened', collects: 'vote.cast', ms: HOUR, expects: ['reader', 'absentee'] },
  on: {
    'troupe.window.closed': ({ event: { data }, self }) =>
      self.publish('vote.counted', { for: data.arrived.map((vote) => vote.data), missing: data.missing }),
  },
});

export const reader = defineAgent(import.meta, {
  name: 'reader',
  on: {
    'vote.opened': ({ self }) => self.publish('vote.cast', self.input.favourite),
    'task.given': async ({ event: { data }, self }) => {
      await self.workspace.claim(data.id);
      if (data.result) await self.workspace.complete(data.id, { result: data.result });
    },
    'task.finished': async ({ event, self }) => void (await self.workspace.complete(event.data)),
  },
});

/** A guest that takes an ask and never answers, and the one that replaces it. */
export const idler = defineAgent(import.meta, { name: 'idler', on: { 'review.asked': () => {} } });

export const critic = defineAgent(import.meta, {
  name: 'critic',
  on: {
    async 'review.asked'({ event, self }) {
      if (isWriting(self)) await new Promise(() => {});
      self.publish('review.written', event.data);
    },
  },
});

export const counter = defineAgent(import.meta, {
  name: 'counter',
  state: 0,
  on: {
    'sale.made'({ state, self }) {
      self.publish('sales.total', state + 1);
      return state + 1;
    },
  },
});

const clerk = defineAgent(import.meta, {
  name: 'clerk',
  on: {
    message({ event: { data }, self }) {
      if (data.memo) self.reply({ text: `${data.memo.title} is kept at ${data.text}.` });
      else self.reply({ text: 'At which branch?', inputRequired: true, memo: { title: data.text } });
    },
  },
});

const desk = claudeAgent(import.meta, {
  name: 'desk',
  model: 'claude-haiku-5-5',
  instructions: 'Help each member.',
  board: false,
  conversation: ({ data }) => data.member,
  tools: {
    waive: tool({
      description: 'Waives a fine.',
      input: z.object({ usd: z.number() }),
      approval: 'dana',
      run: ({ usd }) => `Waived ${usd}.`,
    }),
  },
});

const intern = claudeAgent(import.meta, {
  name: 'intern',
  model: 'claude-haiku-5-5',
  instructions: 'Shelve what you are given.',
  board: false,
  budget: { turns: 1 },
});

const branch = a2aAgent(import.meta, {
  name: 'branch',
  url: PEER_URL,
  subscribes: ['copy.wanted'],
  publishes: ['copy.found'],
  timeoutMs: 24 * HOUR,
  pollMs: 50,
});

const anything = Object.fromEntries(
  ['observes', 'publishes', 'contacts', 'reads', 'changes', 'tools'].map((field) => [field, ['*']]),
);
export const staff = { ...anything, secrets: ['RUN'] };
const employed = (...agents) => agents.map((agent) => ({ agent, role: 'staff' }));

export const library = (notify) =>
  defineTeam({
    name: 'library',
    roles: { staff },
    workspace: { notify },
    children: [
      supervisor({
        name: 'floor',
        maxRestarts: { count: 10, periodMs: HOUR },
        children: employed(catalogue, bell, loan),
      }),
      ...employed(fines, till, chair, clerk, desk, intern, branch),
    ],
  });
