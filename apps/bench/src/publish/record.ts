import type { Figure, Result } from '../scenario.js';

/** One scenario's last published run. */
export interface Run extends Omit<Result, 'figures'> {
  /** Its hardware and versions. */
  machine: string;
  figures: (Omit<Figure, 'samples'> & { rounds: number })[];
}

/** Every scenario in its order, with no run if it has not been measured. */
export type Entries = readonly (readonly [name: string, run: Run | undefined])[];

export function runOf(machine: string, { figures, ...rest }: Result): Run {
  return { machine, ...rest, figures: figures.map(({ samples, ...each }) => ({ ...each, rounds: samples.length })) };
}
