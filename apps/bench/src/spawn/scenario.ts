import { besideBeam } from '../beam/comparison.js';
import { elixirSides } from '../beam/sides.js';
import { alternate, ROUNDS } from '../rounds.js';
import type { Result, Settings } from '../scenario.js';
import { throughput } from '../throughput/rate.js';
import { scaledLoad, syncedSide } from '../throughput/sides.js';

export async function spawn({ rounds = ROUNDS, scale, machine }: Settings): Promise<Result> {
  // One lap, whatever it takes: agents stay, so a side that ran more laps would be working in a larger crowd.
  const load = scaledLoad({ agents: 0, lap: 20_000, warmUpMs: 0, timedMs: 0 }, scale);
  const troupe = syncedSide('Troupe, synced', new URL('troupe-trial.js', import.meta.url), load);
  const elixir = elixirSides('Spawn', load, machine);
  await alternate(rounds, [troupe, ...elixir]);
  return {
    title: `spawning ${load.lap.toLocaleString('en-US')} agents, many at once`,
    ...besideBeam(throughput(troupe, 'agents/s'), elixir, { relation: 'at least', bound: 0.5 }),
  };
}
