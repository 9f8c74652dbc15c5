import { defineAgent, type Self, type Task } from 'troupe';
import { CASE, readCase, TIMELINE } from '../board.js';
import { lookUp } from '../logs/look-up.js';
import { scan } from '../logs/scan.js';
import { textOf } from '../rules/entry.js';
import type { Part } from '../rules/parts.js';
import { placeOf } from '../rules/review.js';
import { type Scan, surveyOf } from '../rules/survey.js';
import { timelineOf } from '../rules/timeline.js';

type Board = Self['workspace'];
type Result = Omit<Scan, 'tallies'> & { tallies: string[] };

async function readPart(board: Board, { id, title, data }: Task): Promise<Result> {
  const part: Part = data;
  const found = await scan(part);
  const tallies: string[] = [];
  for (const content of found.tallies) {
    const name = `${id}/tally-${tallies.length + 1}`;
    await board.writeArtifact({ name, content, task: id, instruction: title, sources: [part.file.path] });
    tallies.push(name);
  }
  return { ...found, tallies };
}

async function writeTimeline(board: Board, { id, dependsOn }: Task): Promise<void> {
  const scans: Scan[] = [];
  const sources = [{ artifact: CASE }];
  for (const part of dependsOn) {
    const result: Result = (await board.task(part)).result;
    const tallies = await Promise.all(result.tallies.map(async (name) => (await board.readArtifact(name))?.content));
    scans.push({ ...result, tallies });
    for (const artifact of result.tallies) sources.push({ artifact });
  }
  const content = timelineOf(surveyOf(scans));
  const samples = content.incidents.flatMap(({ signals }) => signals.map(({ first }) => first));
  const entries = await lookUp((await readCase(board)).files, samples);
  for (const sample of samples) {
    const entry = entries.get(placeOf(sample));
    if (entry) sample.quote = textOf(entry);
  }
  // An artifact may name 1,000 sources.
  await board.writeArtifact({ name: TIMELINE, content, task: id, sources: sources.slice(0, 1000) });
}

/** Every analyst hears of every task. One that is busy claims late, so the work goes to whoever is free. */
export const analyst = defineAgent(import.meta, {
  name: 'analyst',
  thread: 'own',
  stepTimeoutMs: 60 * 60_000,
  on: {
    'troupe.task.ready': async ({ event, self: { role, workspace } }) => {
      const task = event.data.role === role && (await workspace.claim(event.data.id));
      if (!task) return;
      const result = await (task.id === TIMELINE ? writeTimeline(workspace, task) : readPart(workspace, task));
      await workspace.complete(task.id, { result });
    },
  },
});
