import { z } from 'zod';
import { alternate, ROUNDS, Side, withProgress } from '../rounds.js';
import { type Figure, figure, type Result, type Settings, type Verdict, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { DEADLINE_MS, node, type Program, runTrial } from '../trial.js';

const EVENTS_FOR_EACH_AGENT = 1000;
const BUILD_DEADLINE_MS_FOR_EACH_TURN = 300;
/** The target is that history costs nothing. This much is allowed for the noise between two medians. */
const NO_SLOWER = 1.2;
const TITLE = 'a team of 1,000 JavaScript agents, reopened after a clean close';

const built = z.object({ events: z.int().positive() });
const reopened = z.object({ openMs: z.number().positive(), answeredMs: z.number().positive() });

type History = Side<z.output<typeof reopened>>;

async function buildHistory(dir: string, scale: number): Promise<History> {
  const each = Math.ceil(EVENTS_FOR_EACH_AGENT * scale);
  const program = (file: string): Program => node(new URL(file, import.meta.url), String(each), dir);
  const { events } = await withProgress(`building a history of ${each} events for each agent`, () =>
    runTrial(program('build-trial.js'), built, DEADLINE_MS + each * BUILD_DEADLINE_MS_FOR_EACH_TURN),
  );
  return new Side(`${events.toLocaleString('en-US')} events`, () => runTrial(program('troupe-trial.js'), reopened));
}

function opening({ label, samples }: History): Figure {
  const times = samples.map(({ openMs }) => openMs);
  return figure(`${label}, import and startTeam`, 'ms', times);
}

function answering({ label, samples }: History): Figure {
  const times = samples.map(({ answeredMs }) => answeredMs);
  return figure(`${label}, until all have answered`, 'ms', times);
}

const judge = (history: History): Verdict =>
  verdict(`reopen with ${history.label}`, 'ms', opening(history).median, { relation: 'under', bound: 2000 });

async function measure(rounds: number, histories: History[]): Promise<Result> {
  await alternate(rounds, histories);
  const figures = histories.flatMap((history) => [opening(history), answering(history)]);
  return { title: TITLE, figures, verdicts: histories.map(judge), notes: [] };
}

export function reopen({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  return withScratch(async (dir) => measure(rounds, [await buildHistory(dir, scale)]));
}

export function reopenTenfold({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  return withScratch((shortDir) =>
    withScratch(async (longDir) => {
      const short = await buildHistory(shortDir, scale);
      const long = await buildHistory(longDir, scale * 10);
      const result = await measure(rounds, [short, long]);
      const ratio = opening(long).median / opening(short).median;
      const growth = verdict('long history over short', 'ratio', ratio, { relation: 'at most', bound: NO_SLOWER });
      return { ...result, verdicts: [...result.verdicts, growth] };
    }),
  );
}
