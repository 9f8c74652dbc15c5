import { type Figure, type Result, type Target, verdict } from '../scenario.js';
import { throughput } from '../throughput/rate.js';
import type { TimedSide } from '../throughput/sides.js';

/** Compares Troupe's rate with the BEAM's at its best setting. */
export function besideBeam(troupe: Figure, sides: TimedSide[], target?: Target): Omit<Result, 'title'> {
  const elixir = sides.map((side) => throughput(side, troupe.unit));
  const [best] = elixir.toSorted((a, b) => b.median - a.median);
  if (!best)
    return { figures: [troupe], verdicts: [], notes: ['Elixir is missing: no working `elixir` is on the PATH.'] };
  const ratio = verdict('Troupe, synced, over the best Elixir', 'ratio', troupe.median / best.median, target);
  return { figures: [troupe, ...elixir], verdicts: [{ ...ratio, peer: 'BEAM' }], notes: [] };
}
