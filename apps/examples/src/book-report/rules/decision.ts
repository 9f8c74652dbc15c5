import type { Data } from '../events.js';

const SECONDS_FOR_A_PROBE = 15;

export interface Situation {
  /** Absent when the expert missed the window. */
  depth?: Pick<Data<'observation.depth'>, 'rating' | 'recommends'>;
  clock?: Data<'observation.time'>;
  /** Whether this topic has had its one probe. */
  probed: boolean;
}

type Decision = Data<'decision.made'>;

const probe = (reason: string): Decision => ({ action: 'probe', reason });
const moveOn = (reason: string): Decision => ({ action: 'move-on', reason });

export function decide({ depth, clock, probed }: Situation): Decision {
  if (!depth) return moveOn('no rating came in time, and the student should not wait for one');
  if (depth.recommends === 'move-on') return moveOn('the answer is deep enough');
  if (probed) return moveOn('this topic has had its one probe');
  if (clock?.pressure !== 'high') return probe('depth says probe, and the clock allows it');

  const conflict = 'depth says probe, the clock says hurry.';
  const spare = `${clock.spareSeconds} s to spare`;
  if (clock.spareSeconds < SECONDS_FOR_A_PROBE) return moveOn(`${conflict} The clock wins: only ${spare}`);
  if (depth.rating > 1) return moveOn(`${conflict} The clock wins: a ${depth.rating} will do, with ${spare}`);
  return probe(`${conflict} Depth wins: a 1 is too thin to leave, and there are ${spare}`);
}
