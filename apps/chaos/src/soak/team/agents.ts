import { defineAgent, publish } from 'troupe';
import { claudeAgent, tool } from 'troupe/claude';
import { createMachine } from 'xstate';

export const resident = defineAgent(import.meta, {
  name: 'resident',
  state: { heard: 0 },
  on: {
    'news.*': ({ state }) => ({ heard: state.heard + 1 }),
    count: ({ state, self }) => self.reply(state),
  },
});

/** It leaves by reaching its final state. */
export const mayfly = defineAgent(import.meta, {
  name: 'mayfly',
  logic: createMachine({
    initial: 'alive',
    states: { alive: { after: { 5: 'gone' } }, gone: { type: 'final', entry: publish('news.brief') } },
  }),
});

/** It leaves with a timer set, a window open, a subscription of its own and a spawn. */
export const visitor = defineAgent(import.meta, {
  name: 'visitor',
  state: { luggage: '' },
  attempts: 1,
  window: { opensOn: 'bell', collects: 'news.*', ms: 60_000 },
  on: {
    async work({ self }) {
      self.every(60_000, 'tick');
      await self.ask('resident', 'count');
      await self.once('unpack', (key) => key);
      await self.spawn(mayfly, { name: `${self.name}-mayfly` });
      self.publish(`news.${self.name}`);
      self.reply({});
      return { luggage: self.name.repeat(200) };
    },
    tick() {},
    stumble() {
      throw new Error('It stumbled.');
    },
    exit: () => process.exit(1),
    'troupe.window.closed'() {},
  },
});

export const member = defineAgent(import.meta, {
  name: 'member',
  on: {
    async 'troupe.task.ready'({ event, self }) {
      if (await self.workspace.claim(event.data.id)) await self.workspace.complete(event.data.id);
    },
  },
});

export const guest = defineAgent(import.meta, {
  name: 'guest',
  on: { work: ({ self }) => self.reply({}) },
});

const tools = {
  look: tool({ description: 'Looks.', run: () => 'Nothing.' }),
  buy: tool({ description: 'Buys.', approval: 'dana', run: () => 'Bought.' }),
};
const claude = { model: 'claude-haiku-5-5', instructions: 'Look, and buy.', tools, board: false, teammates: false };

/** It has a transcript when it leaves. */
export const adviser = claudeAgent(import.meta, { ...claude, name: 'adviser' });

export const desk = claudeAgent(import.meta, { ...claude, name: 'desk', conversation: 'none' });
