import { defineTeam, supervisor } from 'troupe';
import { expert, grader } from './agents.js';

export default defineTeam({
  name: 'grading',
  children: [expert, supervisor({ name: 'panel', children: [{ agent: grader, input: { scale: 10 } }] })],
});
