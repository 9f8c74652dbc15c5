// This program is only type-checked. It has no casts, and `exactly` does not let `any` pass for a type.
import {
  ask,
  type DeadLetter,
  defineAgent,
  defineTeam,
  publish,
  reply,
  selfOf,
  send,
  spawn,
  startTeam,
  supervisor,
  type TeamOf,
  type TroupeEvent,
  type WindowResult,
} from 'troupe';
import { assign, createMachine, setup } from 'xstate';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function exactly<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [never]
) => void;

// @ts-expect-error: `any` is not a number
exactly<number>()(JSON.parse('1'));

export const clerk = defineAgent(import.meta, {
  name: 'clerk',
  input: z.object({ shelf: z.string(), fee: z.number().default(1) }),
  events: {
    'book.lent': z.object({ title: z.string(), days: z.number().default(14) }),
    'book.returned': z.object({ late: z.boolean() }),
    'fee.asked': z.object({ member: z.string() }),
  },
  replies: { 'fee.asked': z.object({ owed: z.number() }) },
  resources: {
    async open({ input, signal }) {
      exactly<number>()(input.fee);
      exactly<AbortSignal>()(signal);
      return new Map<string, number>();
    },
    close: (fees) => exactly<Map<string, number>>()(fees),
  },
  state: { lent: 0 },
  start({ state, self }) {
    exactly<{ lent: number }>()(state);
    exactly<string>()(self.input.shelf);
    self.after(10, 'book.returned', { late: true }, { id: 'due' });
    // @ts-expect-error: `late` is a boolean
    self.every(10, 'book.returned', { late: 'yes' });
  },
  on: {
    'book.lent': ({ event, state, self }) => {
      exactly<{ title: string; days: number }>()(event.data);
      self.publish('book.lent', { title: 'The default makes `days` optional' });
      self.publish('has.no-schema', { anything: true });
      // @ts-expect-error: `title` is missing
      self.publish('book.lent', { days: 1 });
      // @ts-expect-error: the data cannot be left out
      self.publish('book.returned');
      return { lent: state.lent + 1 };
    },
    'book.*': ({ event }) => {
      exactly<'book.lent' | 'book.returned'>()(event.type);
      if (event.type === 'book.returned') exactly<boolean>()(event.data.late);
    },
    'fee.asked': async ({ event, self }) => {
      exactly<Map<string, number>>()(self.resources);
      exactly<{ rate: number }>()(await self.ask<{ rate: number }>('bank', 'rate.asked'));
      self.log.info({ member: event.data.member }, 'asked');
      self.reply({ owed: self.input.fee });
      // @ts-expect-error: `owed` is a number
      self.reply({ owed: 'nothing' });
    },
    'troupe.window.closed': ({ event }) => exactly<WindowResult>()(event.data),
  },
});

// @ts-expect-error: the next state has the type of the first
defineAgent(import.meta, { name: 'forgetful', state: { count: 0 }, on: { tick: () => ({ count: 'one' }) } });

export const manager = defineAgent(import.meta, {
  name: 'manager',
  on: {
    hire: async ({ event, self }) => {
      await self.spawn(clerk, { name: event.data.name, input: { shelf: 'A' } });
      // @ts-expect-error: `shelf` is a string
      await self.spawn(clerk, { input: { shelf: 1 } });
    },
  },
});

export const plain = defineAgent(import.meta, {
  name: 'plain',
  logic: createMachine({
    context: { rings: 0, owner: 'clerk' },
    entry: publish('alarm.ready'),
    initial: 'armed',
    states: {
      armed: {
        after: {
          10: {
            target: 'asking',
            actions: publish('alarm.rang', ({ context }) => exactly<number>()(context.rings)),
          },
        },
        on: {
          'rings.asked': {
            actions: [
              assign({ rings: ({ context }) => context.rings + 1 }),
              reply(({ context }) => ({ rings: context.rings.toFixed() })),
              send(({ context }) => context.owner, 'alarm.read', { loud: true }),
              // @ts-expect-error: the context has no such field
              publish('alarm.read', ({ context }) => context.rungs),
            ],
          },
        },
      },
      asking: { invoke: { src: ask('clerk', 'fee.asked'), input: { member: 'meg' }, onDone: 'hiring' } },
      hiring: { invoke: { src: spawn(clerk), input: { input: { shelf: 'B' } }, onDone: 'armed' } },
    },
  }),
});

type Request = TroupeEvent<'request', { member: string }>;
declare const types: { context: { owed: number }; events: Request | TroupeEvent<'hire', { shelf: string }> };

export const desk = defineAgent(import.meta, {
  name: 'desk',
  logic: setup({
    types,
    actors: { askFee: ask<{ owed: number }, { member: string }>('clerk', 'fee.asked'), hire: spawn(clerk) },
    actions: {
      announce: publish('fee.known', ({ context }) => exactly<number>()(context.owed)),
      note: (args) => selfOf(args).log.info('noted'),
    },
  }).createMachine({
    context: { owed: 0 },
    initial: 'open',
    states: {
      open: {
        on: {
          request: {
            target: 'asking',
            actions: ['note', send('clerk', 'seen', ({ event }) => exactly<string>()(event.data.member))],
          },
          hire: {
            target: 'hiring',
            // @ts-expect-error: this event has no member
            actions: publish('hiring', ({ event }) => event.data.member),
          },
        },
      },
      asking: {
        invoke: {
          src: 'askFee',
          input: { member: 'meg' },
          onDone: {
            target: 'open',
            actions: [
              assign({ owed: ({ event }) => event.output.owed }),
              'announce',
              reply(({ event }) => exactly<{ owed: number }>()(event.output)),
            ],
          },
        },
      },
      hiring: {
        invoke: {
          src: 'hire',
          input: { input: { shelf: 'C' } },
          onDone: { actions: publish('hired', ({ event }) => exactly<string>()(event.output.name)) },
        },
      },
      // @ts-expect-error: `member` is a string
      askingWrongly: { invoke: { src: 'askFee', input: { member: 1 } } },
      // @ts-expect-error: `shelf` is a string
      hiringWrongly: { invoke: { src: 'hire', input: { input: { shelf: 1 } } } },
    },
  }),
});

export const back = supervisor({ name: 'back', children: [{ agent: clerk, input: { shelf: 'A' } }, manager] });

// @ts-expect-error: `shelf` is a string
supervisor({ name: 'wrong', children: [manager, { agent: clerk, input: { shelf: 1 } }] });
// @ts-expect-error: `shelf` is missing
defineTeam({ name: 'wrong', children: [back, { agent: clerk, name: 'second', input: {} }] });

const shelver = defineAgent(import.meta, { name: 'shelver', input: z.object({ shelves: z.array(z.string()) }) });

export const crew = defineTeam({
  name: 'crew',
  children: [
    { agent: shelver, input: { shelves: ['A', 'B'] }, thread: 'own' },
    { agent: manager, input: 'anything, since it has no schema' },
    ...['A', 'B'].map((shelf) => ({ agent: clerk, name: shelf, input: { shelf } })),
  ],
});

export const clerks = supervisor({
  name: 'clerks',
  children: ['A', 'B'].map((shelf) => ({ agent: clerk, name: shelf, input: { shelf } })),
});

export const library = defineTeam({ name: 'library', children: [plain, desk, back] });

export async function open() {
  const team = await startTeam(library, { limits: { hops: 10 } });

  await team.publish('book.lent', { title: 'A Wrinkle in Time' });
  await team.publish('has.no-schema');
  // @ts-expect-error: `title` is a string
  await team.publish('book.lent', { title: 1 });
  // @ts-expect-error: the data cannot be left out
  await team.send('clerk', 'book.returned');

  exactly<{ owed: number }>()(await team.ask('clerk', 'fee.asked', { member: 'meg' }, { timeoutMs: 10 }));
  // @ts-expect-error: `member` is missing
  await team.ask('clerk', 'fee.asked', {});

  team.subscribe('book.lent', ({ data }) => exactly<number | undefined>()(data.days));
  team.subscribe('book.*', ({ type }) => exactly<'book.lent' | 'book.returned'>()(type));
  team.subscribe('troupe.dead-letter', ({ data }) => exactly<DeadLetter>()(data));
  // @ts-expect-error: the event has no such field
  team.subscribe('book.returned', ({ data }) => data.early);

  exactly<{ name: string }>()(await team.spawn(clerk, { name: 'second', input: { shelf: 'B' } }));
  // @ts-expect-error: `shelf` is missing
  await team.spawn(clerk, { input: { fee: 2 } });
  // @ts-expect-error: there is no such restart type
  await team.spawn(clerk, { input: { shelf: 'B' }, restart: 'always' });

  return team;
}

export async function openBuilt() {
  const team: TeamOf<typeof library> = await startTeam('team.mjs');
  exactly<{ owed: number }>()(await team.ask('clerk', 'fee.asked', { member: 'meg' }));
  // @ts-expect-error: `title` is a string
  await team.publish('book.lent', { title: 1 });
}
