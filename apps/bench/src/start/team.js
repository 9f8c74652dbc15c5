// @ts-check
import { defineAgent, defineTeam } from 'troupe';

export const NAMES = ['first', 'second', 'third', 'fourth', 'fifth'];

const children = NAMES.map((name) =>
  defineAgent(import.meta, {
    name,
    state: { started: false },
    start: () => ({ started: true }),
    on: { 'roll.called': ({ state, self }) => self.reply({ name: self.name, started: state.started }) },
  }),
);

export default defineTeam({ name: 'start', children });
