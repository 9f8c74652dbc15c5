// Every acknowledged job takes effect once in each lane, and in order, or is one dead letter there.
import { type Evidence, eventsOf, jobIn, type Sent } from '../evidence.js';
import type { Effect } from '../team/protocol.js';

interface Lane {
  heavyOnly?: true;
  /** Its effects come in the order of the jobs' `seq`. Timers, windows, claims and conversations promise none. */
  ordered?: true;
  /** The lane whose step hands it the job. */
  after?: string;
  /** That is done by a call, which is not rolled back if the step then becomes a dead letter. */
  byCall?: true;
}

export const LANES: Record<string, Lane> = {
  tally: { ordered: true },
  relay: { ordered: true, after: 'tally' },
  timer: {},
  payer: { ordered: true },
  chart: { heavyOnly: true, ordered: true },
  asker: { heavyOnly: true, ordered: true },
  oracle: { heavyOnly: true, ordered: true, after: 'asker', byCall: true },
  spawner: { heavyOnly: true, ordered: true },
  temp: { heavyOnly: true, after: 'spawner', byCall: true },
  planner: { heavyOnly: true, ordered: true },
  board: { heavyOnly: true, after: 'planner', byCall: true },
  chair: { heavyOnly: true },
  clerk: { heavyOnly: true },
};

function tallied(jobs: readonly (number | undefined)[]): (n: number) => number {
  const counts = new Map<number | undefined, number>();
  for (const n of jobs) counts.set(n, (counts.get(n) ?? 0) + 1);
  return (n) => counts.get(n) ?? 0;
}

function* checkEffects(name: string, effects: readonly Effect[], { jobs }: Evidence): Generator<string> {
  const seqOf = ({ n }: Effect) => jobs.get(n)?.acks[0] ?? 0;
  for (const [at, effect] of effects.entries()) {
    const { n, count, square, arrived, missing = [] } = effect;
    const last = effects[at - 1];
    if (!jobs.has(n)) yield `invented: ${name} took job ${n}, which was never sent`;
    if (LANES[name]?.ordered && last && seqOf(effect) < seqOf(last))
      yield `order: ${name} took job ${n} after ${last.n}`;
    if (count !== undefined && count !== (last?.count ?? 0) + 1) {
      yield `state: the count of ${name} went from ${last?.count ?? 0} to ${count} at job ${n}`;
    }
    if (name === 'asker' && square !== n ** 2) yield `answer: the ask for job ${n} was answered with ${square}`;
    if (!arrived) continue;
    for (const expected of ['tally', 'payer']) {
      const heard = arrived.filter(([source]) => source === expected);
      const right = heard.length + Number(missing.includes(expected)) === 1 && heard.every(([, job]) => job === n);
      if (!right) yield `window: that of job ${n} is wrong about ${expected}: ${JSON.stringify(effect)}`;
    }
  }
}

export function* checkLanes(evidence: Evidence): Generator<string> {
  const events = eventsOf(evidence, 'out.*');
  const letters = eventsOf(evidence, 'troupe.dead-letter').map(({ data }) => data);
  const buriedIn = (lane?: string) =>
    tallied(letters.filter(({ agent }) => agent === lane).map(({ event }) => jobIn(event)));
  for (const [name, { heavyOnly, after, byCall }] of Object.entries(LANES)) {
    const effects = events.filter(({ type }) => type === `out.${name}`).map(({ data }): Effect => data);
    yield* checkEffects(name, effects, evidence);
    const [took, buried, buriedBefore] = [tallied(effects.map(({ n }) => n)), buriedIn(name), buriedIn(after)];
    function owed({ n, heavy, abandoned }: Sent): [least: number, most: number] {
      if (abandoned || (heavyOnly && !heavy)) return [0, 0];
      return buriedBefore(n) > 0 ? [0, byCall ? 1 : 0] : [1, 1];
    }
    for (const job of evidence.jobs.values()) {
      const { n } = job;
      const [least, most] = owed(job);
      const outcomes = `${took(n)} effects and ${buried(n)} dead letters of job ${n}`;
      if (took(n) + buried(n) > most) yield `${most > 0 ? 'doubled' : 'invented'}: ${name} has ${outcomes}`;
      // A round that broke off has work that is merely unfinished.
      else if (took(n) + buried(n) < least && evidence.closing) yield `lost: ${name} has ${outcomes}`;
    }
  }
}
