import { defineAgent } from 'troupe';
import { z } from 'zod';
import { events } from '../events.js';
import { LESSON_SECONDS, TICK_SECONDS, TOPICS, topicsAfter } from '../lesson.js';
import { readClock } from '../rules/pressure.js';

/** Publishes the time left and the pressure, on its own clock, whatever the others are doing. */
export const timekeeper = defineAgent(import.meta, {
  name: 'timekeeper',
  events,
  input: z.object({ speed: z.number().positive() }),
  state: { startedAt: 0, topicsToCome: TOPICS.length - 1 },
  on: {
    'lesson.started': ({ event, state, self }) => {
      state.startedAt = event.time;
      self.publish('observation.time', readClock(LESSON_SECONDS, state.topicsToCome));
      self.every((TICK_SECONDS * 1000) / self.input.speed, 'tick', {}, { id: 'clock' });
    },
    'question.asked': ({ event, state }) => {
      state.topicsToCome = topicsAfter(event.data.topic).length;
    },
    tick: ({ state, self }) => {
      const elapsed = ((Date.now() - state.startedAt) / 1000) * self.input.speed;
      const clock = readClock(LESSON_SECONDS - elapsed, state.topicsToCome);
      self.publish('observation.time', clock);
      if (clock.secondsLeft === 0) self.cancel('clock');
    },
    'lesson.ended': ({ self }) => self.cancel('clock'),
  },
});
