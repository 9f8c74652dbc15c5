import { defineAgent, type Self, type Task } from 'troupe';
import {
  CASE,
  hypothesisId,
  MAX_HYPOTHESES,
  MAX_ROUNDS,
  rankOf,
  readCase,
  readTimeline,
  remediationId,
  TIMELINE,
} from '../board.js';
import type { Draft } from '../rules/hypothesis.js';
import { partsOf } from '../rules/parts.js';
import type { Incident } from '../rules/timeline.js';

type Board = Self['workspace'];

async function planReading(board: Board): Promise<void> {
  const { files, analysts, owner } = await readCase(board);
  await board.setObjective({
    goal: 'Find what went wrong in the logs, and propose what to do.',
    constraints: ['Every hypothesis cites file and line.', 'Nothing is run on the systems that wrote the logs.'],
    doneWhen: `Each hypothesis is reviewed, and ${owner} has decided on each remediation.`,
  });
  const reads = partsOf(files, analysts).map((part, at) => ({
    id: `read-${at + 1}`,
    title: `Read ${part.file.name.slice(-200)} from byte ${part.start}`,
    data: part,
    role: 'analyst',
  }));
  const dependsOn = reads.map(({ id }) => id);
  const timeline = { id: TIMELINE, title: 'Put bursts and new error patterns on one timeline', role: 'analyst' };
  await board.revisePlan({ add: [...reads, { ...timeline, dependsOn }] });
}

async function planHypotheses(board: Board): Promise<void> {
  const { incidents } = (await readTimeline(board)).content;
  const add = Array.from({ length: Math.min(MAX_HYPOTHESES, incidents.length) }, (_, at) => ({
    id: hypothesisId(at + 1),
    title: `Explain incident ${at + 1}`,
    owner: 'drafter',
    review: { role: 'reviewer', maxRounds: MAX_ROUNDS },
  }));
  if (add.length > 0) await board.revisePlan({ add });
}

async function recordVerdict(board: Board, id: string, verdict: Incident['verdict']): Promise<void> {
  const { content, version } = await readTimeline(board);
  const incidents = content.incidents.map((each) => (each.rank === rankOf(id) ? { ...each, verdict } : each));
  const sources = [{ artifact: TIMELINE, version }, { artifact: id }];
  await board.writeArtifact({ name: TIMELINE, content: { ...content, incidents }, version, sources });
}

async function proposeRemediation(board: Board, hypothesis: Task): Promise<void> {
  const { remediation, statement }: Draft = hypothesis.result;
  const rank = rankOf(hypothesis.id);
  const id = remediationId(rank);
  await board.addTask({ id, title: `Write down the remediation of incident ${rank}`, role: 'lead' });
  await board.requestDecision({
    id,
    question: `Go ahead with this for incident ${rank}? ${remediation}`,
    options: ['approve', 'reject'],
    owner: (await readCase(board)).owner,
    holds: [id],
    details: { statement, remediation },
  });
}

/** Plans the work and asks the person. It reads no log and judges no hypothesis. */
export const lead = defineAgent(import.meta, {
  name: 'lead',
  on: {
    'troupe.artifact.written': async ({ event, self }) => {
      if (event.data.name === CASE) await planReading(self.workspace);
    },
    'troupe.task.done': async ({ event: { data: task }, self: { workspace } }) => {
      if (task.id === TIMELINE) await planHypotheses(workspace);
      if (!task.review) return;
      await recordVerdict(workspace, task.id, 'stands');
      await proposeRemediation(workspace, task);
    },
    'troupe.task.rejected': async ({ event: { data: task }, self: { workspace } }) => {
      if (task.reviews.length < MAX_ROUNDS) return;
      // This also withdraws the board's escalation, by which a person could accept what the logs do not bear out.
      await workspace.revisePlan({ cancel: [task.id] });
      await recordVerdict(workspace, task.id, 'dropped');
    },
    'troupe.outcome': async ({ event: { data }, self: { workspace } }) => {
      if (data.decision?.status !== 'made') return;
      const { id, choice, by, details } = data.decision;
      if (choice !== 'approve') return void (await workspace.revisePlan({ cancel: [id] }));
      await workspace.claim(id);
      const sources = [{ artifact: hypothesisId(rankOf(id)) }];
      await workspace.writeArtifact({ name: id, content: { ...details, approvedBy: by }, task: id, sources });
      await workspace.complete(id);
    },
  },
});
