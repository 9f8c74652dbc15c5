// Gives `self` more members on this agent's thread, as a later version of the runtime might.
import { defineAgent } from 'troupe';

export const extender = defineAgent(import.meta, {
  name: 'extender',
  start({ self }) {
    Object.defineProperties(Object.getPrototypeOf(self), {
      board: { get: () => ({ add: async ({ id }) => ({ added: id }) }) },
      vault: {
        get() {
          return { get: (name) => `the ${name} of ${this.name}` };
        },
      },
      shout: {
        value(text) {
          return `${this.name}: ${text}`;
        },
      },
    });
  },
});
