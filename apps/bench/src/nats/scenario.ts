import * as z from 'zod';
import { HANDLER_LOAD, TROUPE_TRIAL } from '../fan-out/load.js';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { figure, type Result, type Settings, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { throughput } from '../throughput/rate.js';
import { flags, type Load, scaledLoad, syncedSide } from '../throughput/sides.js';
import { node, runTrial } from '../trial.js';
import { serverVersion, withServer } from './server.js';

const HISTORY = 1_000_000;
const MISSING = 'nats-server is missing from the PATH.';

const timing = z.object({ ms: z.number().positive(), cpuMs: z.number(), count: z.int().positive() });
const handover = z.object({ reopenMs: z.number(), takeoverMs: z.number() });

function natsSide(label: string, kind: string, load: Load): Side<z.output<typeof timing>> {
  const trial = (url: string) =>
    node(new URL('fan-out-trial.js', import.meta.url), ...flags(load), `--kind=${kind}`, `--nats=${url}`);
  return new Side(label, () => withServer((url) => runTrial(trial(url), timing, load.deadlineMs)));
}

export async function nats({ rounds = ROUNDS, scale }: Settings): Promise<Result> {
  const version = serverVersion();
  if (!version) return { title: 'a team on NATS', figures: [], verdicts: [], notes: [MISSING] };
  const load = scaledLoad(HANDLER_LOAD, scale);
  const local = syncedSide('fan-out, local and synced', TROUPE_TRIAL, load);
  const journal = natsSide('fan-out, journal on NATS', 'journal', load);
  const hosts = natsSide('fan-out, journal on NATS and agents on two hosts', 'hosts', load);
  const ask = natsSide('an ask of an agent on a host', 'ask', scaledLoad({ ...HANDLER_LOAD, lap: 200 }, scale));
  await alternate(rounds, [local, journal, hosts, ask]);

  const events = Math.ceil(HISTORY * scale);
  const trial = (url: string, dir: string) =>
    node(new URL('takeover-trial.js', import.meta.url), url, `${events}`, dir);
  const standby = new Side('takeover', () =>
    withServer((url) => withScratch((dir) => runTrial(trial(url, dir), handover, load.deadlineMs))),
  );
  await alternate(rounds, [standby]);

  const each = <Sample>({ samples }: Side<Sample>, pick: (sample: Sample) => number) => samples.map(pick);
  const takeover = figure(
    'from SIGKILL until all answer the standby',
    'ms',
    each(standby, (it) => it.takeoverMs),
  );
  const overLocal = (side: typeof hosts) => throughput(side).median / throughput(local).median;
  const third = { relation: 'at least', bound: 1 / 3 } as const;
  return {
    title: `${load.agents} handler agents on nats-server ${version}`,
    figures: [
      ...[local, journal, hosts].map((side) => throughput(side)),
      figure(
        "the hub's CPU for each of those events",
        'µs',
        each(hosts, (it) => (1000 * it.cpuMs * load.agents) / it.count),
      ),
      figure(
        `${ask.label}, mean`,
        'µs',
        each(ask, (it) => (1000 * it.ms) / it.count),
      ),
      figure(
        "the hub's CPU for each ask",
        'µs',
        each(ask, (it) => (1000 * it.cpuMs) / it.count),
      ),
      figure(
        `troupe run with ${events.toLocaleString('en')} events behind it`,
        'ms',
        each(standby, (it) => it.reopenMs),
      ),
      takeover,
    ],
    verdicts: [
      verdict('journal on NATS, over local', 'ratio', overLocal(journal), third),
      verdict('on two hosts, over local', 'ratio', overLocal(hosts), third),
      verdict('slowest takeover', 'ms', takeover.max, { relation: 'under', bound: 10_000 }),
    ],
    notes: [],
  };
}
