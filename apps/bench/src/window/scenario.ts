import { z } from 'zod';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { type Figure, figure, type Result, type Settings, type Target, type Verdict, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { percentile } from '../statistics.js';
import { node, runTrial } from '../trial.js';

const WINDOWS = 200;

const eachWindow = z.array(z.number()).length(WINDOWS);
const latenessSchema = z.object({ hub: eachWindow, owner: eachWindow });

type Lateness = z.output<typeof latenessSchema>;

const run = (...dir: string[]): Promise<Lateness> =>
  runTrial(node(new URL('troupe-trial.ts', import.meta.url), String(WINDOWS), ...dir), latenessSchema);

function figures({ label, samples }: Side<Lateness>): Figure[] {
  const at = (where: keyof Lateness, percent: number): number[] =>
    samples.map((lateness) => percentile(lateness[where], percent));
  return [
    figure(`${label}, closed by the hub, p99`, 'ms', at('hub', 99)),
    figure(`${label}, seen by the owner, p99`, 'ms', at('owner', 99)),
    figure(`${label}, seen by the owner, worst`, 'ms', at('owner', 100)),
  ];
}

/** The rounds are pooled, since a median of their tails would forgive a bad round. */
function judge({ label, samples }: Side<Lateness>, target?: Target): Verdict {
  const all = samples.flatMap(({ owner }) => owner);
  const what = `${label}, seen by the owner, p99 of all ${all.length.toLocaleString('en-US')}`;
  return verdict(what, 'ms', percentile(all, 99), target);
}

export async function windowLateness({ rounds = ROUNDS }: Settings): Promise<Result> {
  const sides = [new Side('unsynced', run), new Side('synced', () => withScratch(run))] as const;
  await alternate(rounds, sides);
  return {
    title: `how late a window closes while agents spin on every core, ${WINDOWS} windows a round`,
    figures: sides.flatMap(figures),
    verdicts: [judge(sides[0], { relation: 'at most', bound: 10 }), judge(sides[1])],
    notes: [],
  };
}
