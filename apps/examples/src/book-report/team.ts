import { defineTeam, supervisor } from 'troupe';
import { claudeExpert, judge } from './agents/claude.js';
import { coordinator, modelCoordinator, patientCoordinator } from './agents/coordinator.js';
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
  /** The model that rates and judges. Without one, no model is called. */
  model?: string;
}

export function bookReportTeam({ speed = 1, slowOn, sequential = false, model }: Staging = {}) {
  const parallelCoordinator = model ? modelCoordinator : coordinator;
  return defineTeam({
    name: 'book-report',
    children: [
      {
        agent: sequential ? patientCoordinator : parallelCoordinator,
        name: 'coordinator',
        input: { judged: Boolean(model) },
      },
      supervisor({
        name: 'panel',
        strategy: 'one-for-one',
        children: [
          { agent: timekeeper, input: { speed } },
          model ? { agent: claudeExpert, name: 'depth' } : { agent: depthExpert, input: slowOn ? { slowOn } : {} },
          grader,
          ...(model ? [judge] : []),
        ],
      }),
    ],
  });
}

export default bookReportTeam();
