import { besideBeam } from '../beam/comparison.js';
import { elixirSides } from '../beam/sides.js';
import { alternate, ROUNDS } from '../rounds.js';
import { type Result, type Settings, verdict } from '../scenario.js';
import { throughput } from '../throughput/rate.js';
import { nodeSide, scaledLoad, syncedSide } from '../throughput/sides.js';
import { HANDLER_LOAD, TROUPE_TRIAL } from './load.js';

export async function handlerFanOut({ rounds = ROUNDS, scale, machine }: Settings): Promise<Result> {
  const load = scaledLoad(HANDLER_LOAD, scale);
  const synced = syncedSide('Troupe, synced', TROUPE_TRIAL, load);
  const unsynced = nodeSide('Troupe, unsynced', TROUPE_TRIAL, load);
  const elixir = elixirSides('FanOut', load, machine);
  await alternate(rounds, [synced, ...elixir, unsynced]);

  const { figures, verdicts, notes } = besideBeam(throughput(synced), elixir, { relation: 'at least', bound: 1.5 });
  const kept = throughput(synced).median / throughput(unsynced).median;
  return {
    title: `fan-out to ${load.agents} handler agents`,
    figures: [throughput(unsynced), ...figures],
    verdicts: [...verdicts, verdict('synced over unsynced', 'ratio', kept, { relation: 'at least', bound: 0.8 })],
    notes,
  };
}
