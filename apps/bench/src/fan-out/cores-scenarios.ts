import { alternate, ROUNDS, Side } from '../rounds.js';
import { type Scenario, verdict } from '../scenario.js';
import { throughput } from '../throughput/rate.js';
import { nodeSide, scaledLoad, syncedSide } from '../throughput/sides.js';
import { TROUPE_TRIAL } from './load.js';

interface Comparison {
  title: string;
  kind: string;
  load: Parameters<typeof scaledLoad>[0];
  peer: { label: string; trial: string };
  bound: number;
}

/** The target credits the peer with scaling perfectly over the cores. A third side shows how it really does. */
function againstAllCores({ title, kind, load: usual, peer, bound }: Comparison): Scenario {
  return async ({ rounds = ROUNDS, scale, machine: { cores } }) => {
    const load = scaledLoad(usual, scale);
    const troupeSide = syncedSide('Troupe, synced', TROUPE_TRIAL, load, `--kind=${kind}`);
    const peerSide = nodeSide(`${peer.label}, one thread`, new URL(peer.trial, import.meta.url), load);
    const crowdSide = new Side(`${peer.label}, a process on each core`, async () => {
      const samples = await Promise.all(Array.from({ length: cores }, peerSide.run));
      return { ms: 1000, count: samples.reduce((sum, { count, ms }) => sum + (1000 * count) / ms, 0) };
    });
    await alternate(rounds, [troupeSide, peerSide, crowdSide]);

    const [troupe, bare, crowd] = [throughput(troupeSide), throughput(peerSide), throughput(crowdSide)];
    const ratio = troupe.median / (bare.median * cores);
    return {
      title,
      figures: [troupe, bare, crowd],
      verdicts: [
        verdict(`Troupe over ${cores} × ${peer.label}`, 'ratio', ratio, { relation: 'at least', bound }),
        verdict('Troupe over a process on each core', 'ratio', troupe.median / crowd.median),
      ],
      notes: [],
    };
  };
}

export const statechartFanOut = againstAllCores({
  title: 'fan-out to 100 statechart agents',
  kind: 'statechart',
  // Each thread compiles XState for itself, which takes longer than the usual warm-up.
  load: { agents: 100, lap: 2000, warmUpMs: 3000, timedMs: 2000 },
  peer: { label: 'bare XState', trial: 'xstate-trial.js' },
  bound: 0.8,
});

export const observers = againstAllCores({
  title: 'fan-out to 100 observers that each compute for every event',
  kind: 'observer',
  load: { agents: 100, lap: 40, warmUpMs: 2000, timedMs: 2000 },
  peer: { label: 'a bare loop', trial: 'loop-trial.js' },
  bound: 0.9,
});
