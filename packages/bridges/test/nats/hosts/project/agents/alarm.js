import { defineAgent, publish } from 'troupe';
import { createMachine } from 'xstate';

export const alarm = defineAgent(import.meta, {
  name: 'alarm',
  logic: createMachine({
    initial: 'off',
    states: {
      off: { on: { arm: 'armed' } },
      armed: { after: { 300: { target: 'off', actions: publish('rang', () => Date.now()) } } },
    },
  }),
});
