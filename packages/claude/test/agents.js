import { once } from 'node:events';
import { claudeAgent, tool } from 'troupe/claude';
import { z } from 'zod';
import { puppet, say, waitFor } from '../../runtime/test/fixtures/puppet.js';

const gated = (idempotent) =>
  tool({
    description: 'Says that it has begun, and waits for a file.',
    input: z.object({ path: z.string() }),
    idempotent,
    async run({ path }, { self, signal, idempotencyKey }) {
      say(self, `began ${idempotencyKey}`);
      signal.addEventListener('abort', () => say(self, 'aborted'));
      self.publish('gate.reached');
      await waitFor(path);
      // By then the result has left for the hub.
      setImmediate(() => self.log.info('The gate is passed.'));
      return 'through';
    },
  });

const tools = {
  lookUp: tool({
    description: 'Defines a word.',
    input: z.object({ word: z.string() }),
    run({ word }, { self, conversation }) {
      say(self, `looked up ${word}`);
      self.publish('word.looked-up', { word, conversation });
      return { word, means: `the meaning of ${word}` };
    },
  }),
  echo: tool({
    description: 'Repeats.',
    input: z.object({ text: z.string(), times: z.int().default(1) }),
    run: ({ text, times }) => text.repeat(times),
  }),
  halfAnEmoji: tool({ description: 'Returns ill-formed text.', run: () => 'a\ud83d' }),
  fail: tool({ description: 'Throws.', run: () => Promise.reject(new Error('The shelf is empty.')) }),
  exit: tool({ description: 'Ends its thread.', idempotent: true, run: () => process.exit(1) }),
  hang: tool({
    description: 'Never ends.',
    timeoutMs: 20,
    run: (_, { self, signal }) => once(signal, 'abort').then(() => say(self, 'aborted') ?? new Promise(() => {})),
  }),
  wait: gated(false),
  waitAgain: gated(true),
  refund: tool({
    description: 'Pays back.',
    input: z.object({ amount: z.number() }),
    approval: ({ amount }) => amount > 100 && 'dana',
    run: ({ amount }, { self }) => say(self, `refunded ${amount}`) ?? 'Paid.',
  }),
  misguarded: tool({
    description: 'Has a broken approval.',
    approval: () => true,
    run: (_, { self }) => say(self, 'ran'),
  }),
  hire: tool({
    description: 'Spawns a helper, and asks it.',
    input: z.object({ n: z.number() }),
    async run(_, { self }) {
      const { name } = await self.spawn(clerk);
      return (await self.ask(name, 'message', { text: 'Help.' })).text;
    },
  }),
  file: tool({ description: 'Takes any input.', input: z.looseObject({}), approval: 'dana', run: () => 'Filed.' }),
  askPuppet: tool({ description: 'Asks an agent with handlers.', run: (_, { self }) => self.ask('puppet', 'get') }),
};

const define = (name, more) =>
  claudeAgent(import.meta, { name, model: 'claude-haiku-5-5', instructions: 'Be brief.', tools, ...more });

export { puppet };

export const clerk = define('clerk', {
  description: 'Keeps the books.',
  subscribes: ['answer.*'],
  publishes: {
    'observation.depth': z.object({ rating: z.int().min(1).max(3) }),
    'observation.mood': z.enum(['glad', 'sad']),
  },
  interruptOn: ['answer.withdrawn'],
  maxHelpers: 3,
});

export const desk = define('desk', {
  subscribes: ['ticket.*'],
  when: ({ data }) => data.tags.length > 0,
  conversation: ({ data }) => data.ticket,
  concurrency: 4,
});

export const forgetful = define('forgetful', { subscribes: ['answer.*'], conversation: 'none' });

export const terse = define('terse', {
  tools: { echo: tools.echo },
  teammates: false,
  compactAtTokens: 3000,
  maxRequests: 8,
  maxRepeats: 2,
});

export const thrifty = define('thrifty', {
  conversation: ({ data }) => data.ticket,
  conversationBudget: { turns: 1 },
  budget: { turns: 3 },
});

export const panelist = define('panelist', {
  tools: { read: tool({ description: 'Reads its resources.', run: (_, { self }) => self.resources.book }) },
  input: z.object({ book: z.string() }),
  resources: { open: ({ input }) => ({ book: input.book }) },
  window: { opensOn: 'answer.given', collects: 'observation.*', ms: 60_000, expects: ['clerk'], closeEarly: true },
});

export const watcher = define('watcher', { subscribes: ['troupe.turn.ended'], conversation: 'none' });
