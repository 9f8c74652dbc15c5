import { alternate, ROUNDS } from '../rounds.js';
import { type Result, type Settings, verdict } from '../scenario.js';
import { throughput } from '../throughput/rate.js';
import { scaledLoad, syncedSide } from '../throughput/sides.js';
import { HANDLER_LOAD, TROUPE_TRIAL } from './load.js';

const KINDS = { roles: 'roles on', 'agent-view': 'inspector on an agent', timeline: 'inspector on the timeline' };

export async function overhead({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  // The page's slowest polls come every two seconds, and the timed stretch should hold one.
  const load = scaledLoad({ ...HANDLER_LOAD, timedMs: 1800 }, scale);
  const plainSide = syncedSide('plain', TROUPE_TRIAL, load);
  const sides = Object.entries(KINDS).map(([kind, label]) => syncedSide(label, TROUPE_TRIAL, load, `--kind=${kind}`));
  await alternate(rounds, sides.toSpliced(1, 0, plainSide));

  const plain = throughput(plainSide);
  const others = sides.map((side) => throughput(side));
  return {
    title: `fan-out to ${load.agents} handler agents, with roles on and with the inspector open`,
    figures: [plain, ...others],
    verdicts: others.map(({ label, median }) =>
      verdict(`${label}, over plain`, 'ratio', median / plain.median, { relation: 'at least', bound: 0.9 }),
    ),
    notes: [],
  };
}
