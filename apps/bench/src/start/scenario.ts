import { z } from 'zod';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { figure, type Result, type Settings, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { node, runTrial } from '../trial.js';

const elapsed = z.object({ ms: z.number().positive() }).transform(({ ms }) => ms);

export async function start({ rounds = ROUNDS }: Settings): Promise<Result> {
  const trial = new URL('troupe-trial.js', import.meta.url);
  const side = new Side('import and startTeam', () => withScratch((dir) => runTrial(node(trial, dir), elapsed)));
  await alternate(rounds, [side]);

  const started = figure(side.label, 'ms', side.samples);
  return {
    title: 'a new team of five JavaScript agents, with a dir',
    figures: [started],
    verdicts: [verdict('start', 'ms', started.median, { relation: 'under', bound: 1000 })],
    notes: [],
  };
}
