import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ask, defineAgent, reply } from 'troupe';
import { claudeAgent, tool } from 'troupe/claude';
import { createMachine } from 'xstate';
import * as z from 'zod';

/** Does what the text says. `wait FILE` makes `FILE.begun`, and answers once `FILE` is there. */
export const clerk = defineAgent(import.meta, {
  name: 'clerk',
  description: 'Repeats what it is told.',
  capabilities: ['echo'],
  release: '1.4.0',
  attempts: 1,
  state: { seen: [] },
  on: {
    async message({ event, state, self }) {
      const { text, memo } = event.data;
      const [verb, rest] = text.split(/ (.*)/s);
      state.seen.push({ source: event.source, data: event.data });
      if (verb === 'throw') throw new Error(`No such file: ${import.meta.url}`);
      if (verb === 'ignore') return;
      if (verb === 'json') return self.reply(JSON.parse(rest));
      if (verb === 'order') return self.reply({ text: 'Which size?', inputRequired: true, memo: { item: rest } });
      if (memo) return self.reply({ text: `One ${text} ${memo.item}.` });
      if (verb === 'wait') {
        writeFileSync(`${rest}.begun`, '');
        while (!existsSync(rest)) await sleep(5, undefined, { signal: self.signal });
      }
      self.reply({ text: `You said: ${text}` });
    },
    seen: ({ state, self }) => self.reply(state.seen),
  },
});

/** Passes each message on to the agent that its input names. */
export const porter = defineAgent(import.meta, {
  name: 'porter',
  restart: 'temporary',
  on: {
    async message({ event, self }) {
      const { text } = event.data;
      self.reply(await self.ask(self.input ?? 'sage', 'message', { text, interrupt: text === 'Stop!' }));
    },
    ping: ({ self }) => self.reply(),
  },
});

export const chart = defineAgent(import.meta, {
  name: 'chart',
  logic: createMachine({
    initial: 'free',
    states: {
      free: { on: { message: 'asking' } },
      asking: {
        invoke: {
          src: ask('sage', 'message'),
          input: ({ event }) => event.data,
          onDone: { target: 'free', actions: reply(({ event }) => event.output) },
          onError: 'free',
        },
      },
    },
  }),
});

const tools = {
  dig: tool({
    description: 'Digs until it is stopped.',
    input: z.object({ file: z.string() }),
    run: ({ file }, { signal }) =>
      new Promise((resolve) => {
        signal.addEventListener('abort', () => resolve(writeFileSync(`${file}.stopped`, '')));
        writeFileSync(`${file}.begun`, '');
      }),
  }),
  look: tool({ description: 'Looks.', input: z.object({}), run: () => 'Seen.' }),
  pay: tool({ description: 'Pays.', input: z.object({}), approval: 'dana', run: () => 'Paid.' }),
};

const claude = (name, more) =>
  claudeAgent(import.meta, { name, model: 'claude-haiku-5-5', instructions: 'Private orders.', tools, ...more });

export const sage = claude('sage');
export const oneKey = claude('oneKey', { conversation: () => 'all' });
export const noKey = claude('noKey', { conversation: (event) => event.data.key });
export const forgetful = claude('forgetful', { conversation: 'none' });
