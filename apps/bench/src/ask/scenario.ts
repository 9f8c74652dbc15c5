import * as z from 'zod';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { type Figure, figure, type Result, type Settings, verdict } from '../scenario.js';
import { percentile } from '../statistics.js';
import { node, runTrial } from '../trial.js';

const WARM_UP_MS = 700;
const TIMED_MS = 1000;

const trips = z.array(z.number()).nonempty();

function latency({ label, samples }: Side<number[]>, percent: number): Figure {
  const each = samples.map((round) => percentile(round, percent));
  return figure(`${label}, p${percent}`, 'µs', each);
}

export async function ask({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  const times = [WARM_UP_MS, TIMED_MS].map((ms) => String(ms * scale));
  const side = (label: string, file: string): Side<number[]> =>
    new Side(label, () => runTrial(node(new URL(file, import.meta.url), ...times), trips));
  const [troupe, port] = [side('Troupe, unsynced', 'troupe-trial.js'), side('a bare port', 'port-trial.js')];
  await alternate(rounds, [troupe, port]);

  const ratio = latency(troupe, 50).median / latency(port, 50).median;
  return {
    title: 'ask and reply, one at a time',
    figures: [latency(troupe, 50), latency(troupe, 99), latency(port, 50), latency(port, 99)],
    verdicts: [verdict("Troupe's time over a bare port's, p50", 'ratio', ratio, { relation: 'at most', bound: 3 })],
    notes: [],
  };
}
