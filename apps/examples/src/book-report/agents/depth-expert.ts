import { setTimeout as sleep } from 'node:timers/promises';
import { defineAgent } from 'troupe';
import { z } from 'zod';
import { events } from '../events.js';
import { TOPICS } from '../lesson.js';
import { rateDepth } from '../rules/depth.js';

/** A stand-in for the time that a model would take to answer. The heuristic itself takes none to speak of. */
export const STAND_IN_LATENCY_MS = { usual: 300, slow: 1800 };

/** Rates each answer from 1 to 3, and recommends probing or moving on. */
export const depthExpert = defineAgent(import.meta, {
  name: 'depth',
  events,
  input: z.object({ slowOn: z.enum(TOPICS).optional() }),
  on: {
    'answer.given': async ({ event, self }) => {
      const { topic, text } = event.data;
      const latency = topic === self.input.slowOn ? STAND_IN_LATENCY_MS.slow : STAND_IN_LATENCY_MS.usual;
      await sleep(latency, undefined, { signal: self.signal });
      self.publish('observation.depth', { topic, ...rateDepth(text) });
    },
  },
});
