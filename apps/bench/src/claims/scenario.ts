import { z } from 'zod';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { type Figure, figure, type Result, type Settings, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { node, runTrial } from '../trial.js';

const TRIAL = new URL('troupe-trial.js', import.meta.url);

const sample = z.object({ microseconds: z.number().positive() });

type Board = Side<z.output<typeof sample>>;

function boardOf(tasks: number): Board {
  const run = () => withScratch((dir) => runTrial(node(TRIAL, String(tasks), dir), sample));
  return new Side(`${tasks.toLocaleString('en-US')} tasks`, run);
}

function cost({ label, samples }: Board): Figure {
  const times = samples.map(({ microseconds }) => microseconds);
  return figure(`${label}, one claim`, 'µs', times);
}

export async function claims({ rounds = ROUNDS }: Settings): Promise<Result> {
  const [small, large] = [boardOf(100), boardOf(10_000)];
  await alternate(rounds, [small, large]);
  const ratio = cost(large).median / cost(small).median;
  return {
    title: 'an agent claims tasks one after another, on a synced journal',
    figures: [cost(small), cost(large)],
    verdicts: [verdict('large board over small', 'ratio', ratio, { relation: 'at most', bound: 2 })],
    notes: [],
  };
}
