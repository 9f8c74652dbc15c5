import { defineAgent } from 'troupe';
import { readIncident } from '../board.js';
import { lookUp } from '../logs/look-up.js';
import { hypothesisSchema } from '../rules/hypothesis.js';
import { citationsOf, faultsOf, MAX_CITATIONS } from '../rules/review.js';

/** Opens the logs at the cited lines, and holds each hypothesis to what is there. */
export const reviewer = defineAgent(import.meta, {
  name: 'reviewer',
  stepTimeoutMs: 60 * 60_000,
  on: {
    'troupe.task.submitted': async ({ event: { data: task }, self: { workspace } }) => {
      const hypothesis = hypothesisSchema.parse(task.result);
      const { incident, files } = await readIncident(workspace, task.id);
      const entries = await lookUp(files, citationsOf(hypothesis).slice(0, MAX_CITATIONS));
      const findings = faultsOf(hypothesis, incident, entries);
      const verdict = findings.length > 0 ? 'reject' : 'approve';
      await workspace.review(task.id, { verdict, findings, round: task.reviews.length + 1 });
    },
  },
});
