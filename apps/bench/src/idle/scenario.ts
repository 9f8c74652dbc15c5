import * as z from 'zod';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { figure, type Result, type Settings, type Unit, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { median } from '../statistics.js';
import { node, runTrial } from '../trial.js';

const AGENTS = 100_000;
const TRIAL = new URL('troupe-trial.js', import.meta.url);

const sample = z.object({ cpu: z.array(z.number()).nonempty(), megabytes: z.number(), peakMegabytes: z.number() });

export async function idle({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  const agents = Math.ceil(AGENTS * scale);
  const side = new Side('idle agents', () => withScratch((dir) => runTrial(node(TRIAL, String(agents), dir), sample)));
  await alternate(rounds, [side]);

  const of = (label: string, unit: Unit, pick: (each: z.output<typeof sample>) => number) =>
    figure(label, unit, side.samples.map(pick));
  const memory = of('resident memory while idle', 'MB', ({ megabytes }) => megabytes);
  // The middle second leaves out one collection of the spawns' garbage, but not work that comes every second.
  const cpu = of('CPU while idle, of one core', '%', (each) => median(each.cpu));
  return {
    title: `${agents.toLocaleString('en-US')} idle agents`,
    figures: [memory, of('peak memory, while spawning', 'MB', ({ peakMegabytes }) => peakMegabytes), cpu],
    verdicts: [
      verdict('memory', 'MB', memory.median, { relation: 'under', bound: 1000 }),
      verdict('CPU', '%', cpu.median, { relation: 'under', bound: 1 }),
    ],
    notes: [],
  };
}
