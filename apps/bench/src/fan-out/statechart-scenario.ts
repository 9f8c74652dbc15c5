import { alternate, ROUNDS } from '../rounds.js';
import { type Result, type Settings, verdict } from '../scenario.js';
import { brevityNotes, describeLoad, scaledLoad, throughput, troupeSide, xstateSide } from './sides.js';
import { SUBSCRIBERS } from './tally.js';

const EVENTS = 5000;

export async function statechartFanOut({ rounds = ROUNDS, scale, machine: { cores } }: Settings): Promise<Result> {
  const load = scaledLoad(EVENTS, scale);
  const sides = [troupeSide('statechart', 'synced', load), xstateSide(load)] as const;
  await alternate(rounds, sides);

  const troupe = throughput(sides[0]);
  const xstate = throughput(sides[1]);
  const ratio = troupe.median / (xstate.median * cores);
  return {
    title: `fan-out to ${SUBSCRIBERS} statechart agents, ${describeLoad(load)}`,
    figures: [troupe, xstate],
    verdicts: [verdict(`Troupe over ${cores} × bare XState`, 'ratio', ratio, { relation: 'at least', bound: 0.6 })],
    notes: brevityNotes(sides),
  };
}
