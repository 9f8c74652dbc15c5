import { defineAgent, type Self, type Task, TroupeError } from 'troupe';
import { z } from 'zod';
import { readIncident, TIMELINE } from '../board.js';
import { lookUp } from '../logs/look-up.js';
import { textOf } from '../rules/entry.js';
import { type Draft, draftOf, type Hypothesis, hypothesisSchema } from '../rules/hypothesis.js';
import type { LogFile } from '../rules/parts.js';
import { isRoutine, isSuspect } from '../rules/signals.js';
import type { Incident } from '../rules/timeline.js';
import { dateAndTime } from '../rules/timestamp.js';

const LINES_BEFORE = 20;
const MODEL_TIMEOUT_MS = 3 * 60_000;

/** All that Claude sees of the logs: a line for each pattern, and the lines before the earliest suspect. */
async function evidenceOf({ from, to, signals }: Incident, files: LogFile[]) {
  const [onset] = signals.filter(isSuspect).sort((one, other) => one.first.time - other.first.time);
  const { file = '', line: end = 0 } = onset?.first ?? {};
  const places = Array.from({ length: LINES_BEFORE }, (_, at) => ({ file, line: end - LINES_BEFORE + at }));
  const before = [...(await lookUp(files, places))].map(([place, entry]) => {
    return { file, line: Number(place.slice(file.length + 1)), time: dateAndTime(entry.time), quote: textOf(entry) };
  });
  const patterns = signals.map((signal) => {
    const { level, count, usual, isNew, first } = signal;
    return { level, count, usual, isNew, routine: isRoutine(signal), ...first, time: dateAndTime(first.time) };
  });
  return { from: dateAndTime(from), to: dateAndTime(to), patterns, before };
}

async function draft(self: Pick<Self, 'ask' | 'workspace'>, task: Task, withModel: boolean): Promise<Draft> {
  const { incident, files } = await readIncident(self.workspace, task.id);
  const findings = task.reviews.at(-1)?.findings;
  const byRules: Draft = { ...draftOf(incident, findings !== undefined), by: 'rules' };
  if (!withModel) return byRules;
  const request = { ...(await evidenceOf(incident, files)), ...(findings && { rejected: task.result, findings }) };
  try {
    const options = { output: hypothesisSchema, timeoutMs: MODEL_TIMEOUT_MS };
    const { output } = await self.ask<{ output: Hypothesis }>('claude', 'incident.found', request, options);
    return { ...output, by: 'Claude' };
  } catch (error) {
    if (!(error instanceof TroupeError)) throw error;
    return { ...byRules, modelFailure: error.message };
  }
}

/** Owns the hypotheses. A rejected one comes back as a new assignment, with the reviewer's findings. */
export const drafter = defineAgent(import.meta, {
  name: 'drafter',
  input: z.object({ withModel: z.boolean() }),
  stepTimeoutMs: 60 * 60_000,
  on: {
    'troupe.assignment': async ({ event: { data: task }, self }) => {
      const result = await draft(self, task, self.input.withModel);
      const [name, version, sources] = [task.id, task.reviews.length, [{ artifact: TIMELINE }]];
      await self.workspace.writeArtifact({ name, content: result, version, task: task.id, sources });
      await self.workspace.complete(task.id, { result });
    },
  },
});
