import { defineTeam, supervisor } from 'troupe';
import { coordinator, patientCoordinator } from './agents/coordinator.js';
import { depthExpert } from './agents/depth-expert.js';
import { grader } from './agents/grader.js';
import { timekeeper } from './agents/timekeeper.js';
import type { Topic } from './lesson.js';

export interface Staging {
  /** How many times faster than real time the lesson's clock runs. */
  speed?: number;
  /** The topic on which the expert takes longer than the window. */
  slowOn?: Topic;
  sequential?: boolean;
}

export function bookReportTeam({ speed = 1, slowOn, sequential = false }: Staging = {}) {
  return defineTeam({
    name: 'book-report',
    children: [
      { agent: sequential ? patientCoordinator : coordinator, name: 'coordinator' },
      supervisor({
        name: 'panel',
        strategy: 'one-for-one',
        children: [
          { agent: timekeeper, input: { speed } },
          { agent: depthExpert, input: slowOn ? { slowOn } : {} },
          grader,
        ],
      }),
    ],
  });
}

export default bookReportTeam();
