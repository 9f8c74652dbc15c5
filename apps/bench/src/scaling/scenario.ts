import { TROUPE_TRIAL } from '../fan-out/load.js';
import { MESSAGES_TRIAL } from '../messages/scenarios.js';
import { alternate, ROUNDS } from '../rounds.js';
import { type Figure, figure, type Result, type Settings, type Verdict, verdict } from '../scenario.js';
import { scaledLoad, syncedSide, type TimedSide } from '../throughput/sides.js';

interface Job {
  side: TimedSide;
  deliveries: number;
}

const counted = (count: number): string => count.toLocaleString('en-US');

function cost({ side: { label, samples }, deliveries }: Job): Figure {
  const times = samples.map(({ ms, count }) => (ms / count) * deliveries);
  return figure(label, 'ms', times);
}

const growth = (what: string, small: Job, large: Job): Verdict =>
  verdict(`the cost of ten times the ${what}`, 'ratio', cost(large).median / cost(small).median, {
    relation: 'at most',
    bound: 10,
  });

export async function scaling({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  const base = scaledLoad({ agents: 100, lap: 3000, timedMs: 800 }, scale);
  const fanOut = (agents: number, lap: number): Job => ({
    side: syncedSide(`${counted(lap)} events to ${counted(agents)} agents`, TROUPE_TRIAL, { ...base, agents, lap }),
    deliveries: agents * lap,
  });
  const backlog = (lap: number): Job => ({
    side: syncedSide(
      `a history of ${counted(lap)}, written and read`,
      MESSAGES_TRIAL,
      { ...base, lap },
      '--kind=backlog',
    ),
    deliveries: lap,
  });
  const usual = fanOut(base.agents, base.lap);
  const moreAgents = fanOut(base.agents * 10, base.lap);
  const moreEvents = fanOut(base.agents, base.lap * 10);
  const [short, long] = [backlog(base.lap * 4), backlog(base.lap * 40)];
  const jobs = [usual, moreAgents, moreEvents, short, long];
  await alternate(
    rounds,
    jobs.map(({ side }) => side),
  );
  return {
    title: 'what ten times the agents, the events and the history cost, on a synced journal',
    figures: jobs.map(cost),
    verdicts: [
      growth('agents', usual, moreAgents),
      growth('events', usual, moreEvents),
      growth('history', short, long),
    ],
    notes: [],
  };
}
