import { check } from '@rules/check.js';
import { defineAgent, reply } from 'troupe';
import { createMachine } from 'xstate';
import * as z from 'zod';
import { hand } from './hand.js';

export const lead = defineAgent(import.meta, {
  name: 'lead',
  attempts: 1,
  events: { check: z.object({ order: z.string() }) },
  on: {
    check: ({ event }) => check(event.data.order),
    async hire({ self }) {
      await self.spawn(hand);
      await self.spawn((await import('./temp.js')).temp);
      self.reply('hired');
    },
  },
});

export const door = defineAgent(import.meta, {
  name: 'door',
  logic: createMachine({ on: { knock: { actions: reply(() => 'Come in.') } } }),
});
