import { defineAgent, publish, RetryLater } from 'troupe';
import { createMachine } from 'xstate';
import { z } from 'zod';

// Node's own type stripping cannot run an enum, so this module loads only through a real compiler.
enum Depth {
  Shallow = 1,
  Deep = 3,
}

export const expert = defineAgent(import.meta, {
  name: 'expert',
  events: { 'answer.given': z.object({ text: z.string() }) },
  logic: createMachine({
    on: {
      'answer.given': {
        actions: publish('observation.depth', ({ event }) => ({
          rating: event.data.text.includes('because') ? Depth.Deep : Depth.Shallow,
        })),
      },
    },
  }),
});

let outages = 1;

export const grader = defineAgent(import.meta, {
  name: 'grader',
  input: z.object({ scale: z.number() }),
  events: { 'observation.depth': z.object({ rating: z.number() }) },
  replies: { 'grade.asked': z.object({ mean: z.number() }) },
  // With one attempt, an outage that was taken for a failure would lose a rating.
  attempts: 1,
  state: { sum: 0, count: 0 },
  on: {
    'observation.depth': ({ event, state }) => {
      if (outages-- > 0) throw new RetryLater();
      return { sum: state.sum + event.data.rating, count: state.count + 1 };
    },
    'grade.asked': ({ state, self }) => self.reply({ mean: (self.input.scale * state.sum) / state.count }),
  },
});
