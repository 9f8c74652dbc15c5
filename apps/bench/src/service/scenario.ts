import { scriptedModel } from 'troupe/testing';
import { z } from 'zod';
import { script } from '../../../examples/src/support-desk/script.js';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { figure, type Result, type Settings, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { percentile } from '../statistics.js';
import { node, runTrial } from '../trial.js';
import { ACCOUNT, withDesk } from './desk.js';

const DEADLINE_MS = 600_000;

const latencies = z.array(z.number()).nonempty();
const sample = z.object({
  idle: latencies,
  holding: latencies,
  spinning: latencies,
  working: latencies,
  tickets: latencies,
});

type Sample = z.output<typeof sample>;

const LABELS: Record<keyof Sample, string> = {
  idle: 'a read, idle',
  holding: 'a read, with 1,000 open',
  spinning: 'a read, with 1,000 open and an agent spinning',
  working: 'a read, with those and 10 new tickets a second',
  tickets: "a new ticket's acknowledgement, meanwhile",
};

async function trial(dir: string, scale: number): Promise<Sample> {
  const model = await scriptedModel(script);
  const load = new URL('load-trial.ts', import.meta.url);
  const run = (url: string) => runTrial(node(load, url, ACCOUNT, dir, String(scale)), sample, DEADLINE_MS);
  return withDesk(dir, model, run).finally(() => model.close());
}

export async function service({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  const side = new Side('the support desk', () => withScratch((dir) => trial(dir, scale)));
  await alternate(rounds, [side]);

  const of = (phase: keyof Sample): number[][] => side.samples.map((each) => each[phase]);
  // The rounds are pooled, since a median of their tails would forgive a bad round.
  const added = percentile(of('spinning').flat(), 99) - percentile(of('idle').flat(), 99);
  return {
    title: "the support desk's HTTP latency while it holds 1,000 open conversations and an agent spins",
    figures: (Object.keys(LABELS) as (keyof Sample)[]).map((phase) =>
      figure(
        `${LABELS[phase]}, p99`,
        'ms',
        of(phase).map((round) => percentile(round, 99)),
      ),
    ),
    verdicts: [
      verdict('p99 while an agent spins, less p99 when idle', 'ms', added, { relation: 'at most', bound: 20 }),
    ],
    notes: scale === 1 ? [] : [`The 1,000 conversations were scaled by ${scale}.`],
  };
}
