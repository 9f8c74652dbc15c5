import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { Side } from '../rounds.js';
import { type Figure, figure } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { DEADLINE_MS, node, type Program, runTrial } from '../trial.js';
import { SUBSCRIBERS } from './tally.js';

const timing = z.object({ ms: z.number().positive(), deliveries: z.int().positive() });

export type FanOutSide = Side<z.output<typeof timing>>;

/** What every side of one scenario is given. */
export interface Load {
  warmUp: number;
  events: number;
  deadlineMs: number;
}

export function scaledLoad(usualEvents: number, scale: number): Load {
  const events = Math.ceil(usualEvents * scale);
  return { warmUp: Math.ceil(events / 4), events, deadlineMs: DEADLINE_MS * Math.max(1, scale) };
}

export const describeLoad = ({ warmUp, events }: Load): string =>
  `${events.toLocaleString('en-US')} events, after ${warmUp.toLocaleString('en-US')} to warm up`;

const counts = ({ warmUp, events }: Load): string[] => [String(warmUp), String(events)];
const here = (file: string): URL => new URL(file, import.meta.url);

export function troupeSide(kind: 'handler' | 'statechart', journal: 'synced' | 'unsynced', load: Load): FanOutSide {
  const run = (...dir: string[]) =>
    runTrial(node(here('troupe-trial.ts'), kind, ...counts(load), ...dir), timing, load.deadlineMs);
  return new Side(`Troupe, ${journal}`, journal === 'synced' ? () => withScratch(run) : run);
}

export function xstateSide(load: Load): FanOutSide {
  const program = node(here('xstate-trial.ts'), ...counts(load));
  return new Side('bare XState, one thread', () => runTrial(program, timing, load.deadlineMs));
}

export function elixirSide(schedulers: number, load: Load): FanOutSide {
  const main = ['-r', fileURLToPath(here('fan_out.ex')), '-e', 'FanOut.main(System.argv())'];
  const program: Program = {
    command: 'elixir',
    args: ['--erl', `+S ${schedulers}:${schedulers}`, ...main, '--', String(SUBSCRIBERS), ...counts(load)],
  };
  return new Side(`Elixir, +S ${schedulers}`, () => runTrial(program, timing, load.deadlineMs));
}

export function throughput({ label, samples }: FanOutSide): Figure {
  const rates = samples.map(({ deliveries, ms }) => (deliveries / ms) * 1000);
  return figure(label, 'deliveries/s', rates);
}

export function brevityNotes(sides: readonly FanOutSide[]): string[] {
  const shortest = Math.min(...sides.flatMap(({ samples }) => samples.map(({ ms }) => ms)));
  if (shortest >= 800) return [];
  return [`The shortest trial took only ${Math.round(shortest)} ms. Raise --scale for steadier figures.`];
}
