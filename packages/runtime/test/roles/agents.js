import { defineAgent } from 'troupe';

export const chair = defineAgent(import.meta, {
  name: 'chair',
  window: { opensOn: 'round', collects: 'vote.*', ms: 60_000, expects: ['teller'], closeEarly: true },
  on: {
    'troupe.window.closed': ({ event: { data }, self }) =>
      self.publish('tally', { arrived: data.arrived.map(({ type }) => type), latest: Object.keys(data.latest) }),
  },
});

/** Keeps the type and data of all that reaches it. */
export const listener = defineAgent(import.meta, {
  name: 'listener',
  description: 'Hears all that it may.',
  capabilities: ['listening'],
  state: { heard: [] },
  subscribes: ['*', 'troupe.*'],
  on: {
    '*': ({ event, state }) => void state.heard.push([event.type, event.data]),
    'troupe.*': ({ event, state }) => void state.heard.push([event.type, event.data]),
    get: ({ state, self }) => self.reply(state.heard),
  },
});

/** Answers each of its denials with another forbidden act. */
export const stubborn = defineAgent(import.meta, {
  name: 'stubborn',
  state: { told: [] },
  on: {
    go: ({ self }) => self.publish('forbidden'),
    'troupe.denied'({ event, state, self }) {
      state.told.push(event.data.reason);
      self.publish('forbidden');
    },
    get: ({ state, self }) => self.reply(state.told),
  },
});

export const client = defineAgent(import.meta, {
  name: 'client',
  resources: { open: ({ secrets }) => ({ length: secrets.get('TEST_TOKEN').length }) },
  on: { get: ({ self }) => self.reply(self.resources) },
});
