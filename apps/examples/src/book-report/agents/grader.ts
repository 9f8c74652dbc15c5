import { defineAgent } from 'troupe';
import { events, type Grade, gradeSchema } from '../events.js';
import { finalGrade, runningGrade } from '../rules/grade.js';

const ratings: Grade['ratings'] = [];

/** Keeps the grade. It reacts to the depth expert and never sees an answer, so a late rating counts like any other. */
export const grader = defineAgent(import.meta, {
  name: 'grader',
  events,
  replies: { 'grade.running': gradeSchema, 'grade.final': gradeSchema },
  state: { ratings },
  on: {
    'observation.depth': ({ event, state, self }) => {
      state.ratings.push({ topic: event.data.topic, rating: event.data.rating });
      self.publish('observation.grade', runningGrade(state.ratings));
    },
    'grade.running': ({ state, self }) => self.reply(runningGrade(state.ratings)),
    'grade.final': ({ state, self }) => self.reply(finalGrade(state.ratings)),
  },
});
