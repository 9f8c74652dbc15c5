import * as z from 'zod';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { type Figure, figure, type Result, type Settings, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { percentile } from '../statistics.js';
import { node, runTrial } from '../trial.js';

const THROWS = 200;
const EXITS = 5;
const TRIAL = new URL('troupe-trial.js', import.meta.url);

const times = z.array(z.number().positive()).nonempty();
const sample = z.object({ throws: times, exits: times });

export async function restart({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  const counts = [THROWS, EXITS].map((count) => String(Math.ceil(count * scale)));
  const side = new Side('restarts', () => withScratch((dir) => runTrial(node(TRIAL, ...counts, dir), sample)));
  await alternate(rounds, [side]);

  const of = (label: string, key: 'throws' | 'exits', percent: number): Figure =>
    figure(
      `${label}, p${percent}`,
      'ms',
      side.samples.map((each) => percentile(each[key], percent)),
    );
  const [thrown, lost] = [of('after a throw', 'throws', 50), of('after a lost thread', 'exits', 50)];
  return {
    title: 'from a failure until the restarted agent takes the event again, on a synced journal',
    figures: [thrown, of('after a throw', 'throws', 99), lost],
    verdicts: [
      verdict('after a throw', 'ms', thrown.median, { relation: 'at most', bound: 5 }),
      verdict('after a lost thread', 'ms', lost.median, { relation: 'at most', bound: 500 }),
    ],
    notes: [],
  };
}
