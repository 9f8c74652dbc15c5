import { ask, defineAgent, once, publish, selfOf } from 'troupe';
import { assign, createMachine, fromCallback, fromPromise, raise, sendParent, setup } from 'xstate';
import { waitFor } from '../fixtures/puppet.js';

/** Its input scripts its handlers by type, so a test changes its code by changing its input. */
export const scripted = defineAgent(import.meta, {
  name: 'scripted',
  state: { count: 0 },
  subscribes: ['go'],
  start: (step) => play('start', step),
  on: { '*': (step) => play(step.event.type, step) },
});

function play(type, step) {
  const source = step.self.input?.[type];
  return source && new Function(`return ${source}`)()({ ...step, data: step.event?.data, scripted });
}

export const coded = (name, handlers, options) => ({
  agent: scripted,
  name,
  input: Object.fromEntries(Object.entries(handlers).map(([type, handler]) => [type, String(handler)])),
  ...options,
});

export const counter = defineAgent(import.meta, {
  name: 'counter',
  state: { total: 0 },
  on: {
    add({ event, state, self }) {
      state.total += event.data.by;
      self.publish('total', state.total);
    },
  },
});

export const counterV2 = defineAgent(import.meta, {
  name: 'counter-v2',
  version: 2,
  migrate: ({ total }) => ({ amounts: [total] }),
  state: { amounts: [] },
  on: {
    add({ event, state, self }) {
      state.amounts.push(event.data.by);
      self.publish(
        'total',
        state.amounts.reduce((sum, amount) => sum + amount),
      );
    },
  },
});

export const glancer = defineAgent(import.meta, {
  name: 'glancer',
  mailbox: { latestOnly: ['clock'] },
  on: { clock: ({ event, self }) => self.publish('glanced', event.data) },
});

export const chair = defineAgent(import.meta, {
  name: 'chair',
  window: { opensOn: 'go', collects: 'total', ms: 20, expects: ['absentee'] },
  on: { 'troupe.window.closed': ({ event, self }) => self.publish('verdict', event.data.missing) },
});

export const shopper = defineAgent(import.meta, {
  name: 'shopper',
  logic: setup({
    actors: {
      quote: ask('seller', 'quote'),
      pay: once('pay', () => Math.random()),
      child: createMachine({
        initial: 'waiting',
        states: { waiting: { after: { 1: 'over' } }, over: { type: 'final', entry: sendParent({ type: 'bye' }) } },
      }),
    },
  }).createMachine({
    context: ({ input }) => ({ item: input?.item ?? 'pen', direct: input?.direct }),
    initial: 'idle',
    on: { bye: { actions: publish('child.left') } },
    states: {
      idle: { on: { buy: [{ guard: ({ context }) => context.direct, target: 'idle' }, 'asking'] } },
      asking: {
        invoke: { src: 'quote', input: ({ context }) => context.item, onDone: 'paying', onError: 'idle' },
      },
      paying: {
        invoke: { src: 'pay', onDone: { target: 'resting', actions: publish('paid', ({ event }) => event.output) } },
      },
      resting: { invoke: { src: 'child', onDone: { target: 'idle', actions: publish('rested') } } },
    },
  }),
});

/** Two promises settle together, and the first to be taken leaves the state of the other. */
export const racer = defineAgent(import.meta, {
  name: 'racer',
  logic: setup({ actors: { run: fromPromise(async ({ input }) => input) } }).createMachine({
    initial: 'idle',
    states: {
      idle: { on: { race: 'racing' } },
      racing: {
        invoke: ['hare', 'tortoise'].map((id) => ({
          id,
          src: 'run',
          input: ({ event }) => [id, event.seq],
          onDone: { target: 'idle', actions: publish('won', ({ event }) => event.output) },
        })),
      },
    },
  }),
});

export const waiter = defineAgent(import.meta, {
  name: 'waiter',
  logic: setup({
    actors: {
      wait: fromPromise(async (args) => {
        const self = selfOf(args);
        const ticket = await self.once('ticket', () => Math.random());
        self.log.info({ mark: true }, 'waiting');
        await waitFor(args.input);
        return ticket;
      }),
    },
  }).createMachine({
    initial: 'idle',
    states: {
      idle: { on: { wait: 'waiting' } },
      waiting: {
        invoke: {
          src: 'wait',
          input: ({ event }) => event.data,
          onDone: { target: 'idle', actions: publish('served', ({ event }) => event.output) },
        },
      },
    },
  }),
});

/** Its callback speaks at once at every start, and again later with something that no rerun would give. */
export const listener = defineAgent(import.meta, {
  name: 'listener',
  logic: createMachine({
    context: { connections: 0 },
    invoke: {
      src: fromCallback((args) => {
        args.sendBack({ type: 'connected' });
        setTimeout(() => {
          selfOf(args).publish('stray', Math.random());
          args.sendBack({ type: 'noise', level: Math.random() });
        });
      }),
    },
    on: {
      connected: { actions: assign({ connections: ({ context }) => context.connections + 1 }) },
      noise: { actions: publish('heard', ({ context, event }) => [context.connections, event.level]) },
    },
  }),
});

export const dud = defineAgent(import.meta, {
  name: 'dud',
  logic: createMachine({
    initial: 'lit',
    states: {
      lit: {
        entry: raise({ type: 'fizz' }, { delay: 1 }),
        after: {
          2: {
            actions: () => {
              throw new Error('bang');
            },
          },
        },
        on: { fizz: { actions: publish('fizzed') }, douse: 'out' },
      },
      out: { entry: publish('doused') },
    },
  }),
});
