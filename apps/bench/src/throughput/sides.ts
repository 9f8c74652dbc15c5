import * as z from 'zod';
import { Side } from '../rounds.js';
import { withScratch } from '../scratch.js';
import { DEADLINE_MS, node, type Program, runTrial } from '../trial.js';

const timing = z.object({ ms: z.number().positive(), count: z.int().positive() });

export type TimedSide = Side<z.output<typeof timing>>;

/** What every side of one scenario is given. Laps are repeated until each stretch has lasted its time. */
export interface Load {
  agents: number;
  lap: number;
  warmUpMs: number;
  timedMs: number;
  deadlineMs: number;
}

type UsualLoad = Pick<Load, 'agents' | 'lap'> & Partial<Pick<Load, 'warmUpMs' | 'timedMs'>>;

export function scaledLoad({ agents, lap, warmUpMs = 400, timedMs = 1000 }: UsualLoad, scale: number): Load {
  const scaled = (usual: number): number => Math.ceil(usual * scale);
  return {
    agents,
    lap: scaled(lap),
    warmUpMs: scaled(warmUpMs),
    timedMs: scaled(timedMs),
    deadlineMs: DEADLINE_MS * Math.max(1, scale),
  };
}

export const timeTrial = (program: Program, { deadlineMs }: Load) => runTrial(program, timing, deadlineMs);

export const flags = ({ agents, lap, warmUpMs, timedMs }: Load): string[] => [
  `--agents=${agents}`,
  `--lap=${lap}`,
  `--warm-up=${warmUpMs}`,
  `--timed=${timedMs}`,
];

/** A peer, or Troupe with no `dir`. */
export function nodeSide(label: string, trial: URL, load: Load, ...args: string[]): TimedSide {
  return new Side(label, () => timeTrial(node(trial, ...flags(load), ...args), load));
}

export function syncedSide(label: string, trial: URL, load: Load, ...args: string[]): TimedSide {
  return new Side(label, () => withScratch((dir) => nodeSide(label, trial, load, ...args, `--dir=${dir}`).run()));
}
