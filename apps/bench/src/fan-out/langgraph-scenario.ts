import { alternate, ROUNDS } from '../rounds.js';
import { type Result, type Settings, verdict } from '../scenario.js';
import { throughput } from '../throughput/rate.js';
import { nodeSide, scaledLoad, syncedSide } from '../throughput/sides.js';
import { HANDLER_LOAD, TROUPE_TRIAL } from './load.js';

const TRIAL = new URL('../../langgraph/trial.js', import.meta.url);

export async function langGraph({ rounds = ROUNDS, scale, machine }: Settings): Promise<Result> {
  const title = 'fan-out to 100 handler agents, against 100 parallel nodes of LangGraph';
  if (!machine.langGraph) {
    const notes = ['LangGraph is missing: run `npm install --prefix apps/bench/langgraph`.'];
    return { title, figures: [], verdicts: [], notes };
  }
  const load = scaledLoad(HANDLER_LOAD, scale);
  // A graph finishes one event before it takes the next, so the length of its lap changes nothing.
  const single = { ...load, lap: 1 };
  const sides = [
    syncedSide('Troupe, synced', TROUPE_TRIAL, load),
    nodeSide('LangGraph, no checkpointer', TRIAL, single),
    syncedSide('Troupe, synced, one event at a time', TROUPE_TRIAL, single),
  ] as const;
  await alternate(rounds, sides);

  const [troupe, graph, stepwise] = [throughput(sides[0]), throughput(sides[1]), throughput(sides[2])];
  return {
    title,
    figures: [troupe, stepwise, graph],
    verdicts: [
      verdict('Troupe over LangGraph', 'ratio', troupe.median / graph.median, { relation: 'at least', bound: 100 }),
      verdict('the same, one event at a time', 'ratio', stepwise.median / graph.median),
    ],
    notes: [],
  };
}
