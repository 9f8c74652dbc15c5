import { alternate, ROUNDS } from '../rounds.js';
import { type Result, type Settings, verdict } from '../scenario.js';
import { brevityNotes, describeLoad, elixirSide, scaledLoad, throughput, troupeSide } from './sides.js';
import { SUBSCRIBERS } from './tally.js';

const EVENTS = 45_000;

export async function handlerFanOut({ rounds = ROUNDS, scale, machine: { cores, beam } }: Settings): Promise<Result> {
  const load = scaledLoad(EVENTS, scale);
  const syncedSide = troupeSide('handler', 'synced', load);
  const unsyncedSide = troupeSide('handler', 'unsynced', load);
  const elixirSides = beam ? Array.from({ length: cores }, (_, index) => elixirSide(index + 1, load)) : [];
  const sides = [syncedSide, ...elixirSides, unsyncedSide];
  await alternate(rounds, sides);

  const synced = throughput(syncedSide);
  const unsynced = throughput(unsyncedSide);
  const elixir = elixirSides.map(throughput);
  const [best] = elixir.toSorted((a, b) => b.median - a.median);
  const verdicts = [
    verdict('synced over unsynced', 'ratio', synced.median / unsynced.median, { relation: 'at least', bound: 0.8 }),
  ];
  const notes = brevityNotes(sides);
  if (best) {
    const ratio = synced.median / best.median;
    verdicts.unshift(verdict(`synced over ${best.label}`, 'ratio', ratio, { relation: 'at least', bound: 0.7 }));
  } else notes.push('No working `elixir` is on the PATH, so Troupe was not compared with GenServers.');
  return {
    title: `fan-out to ${SUBSCRIBERS} handler agents, ${describeLoad(load)}`,
    figures: [synced, unsynced, ...elixir],
    verdicts,
    notes,
  };
}
