import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { scriptedModel } from 'troupe/testing';
import { type Plant, stage, unstage } from '../stage.js';
import type { Sample } from './flat.js';
import type { Settings } from './team/process.js';

const SAMPLES = 90;
/** The journal's size follows the rate of work, so this is slow enough for a busy machine to keep to. */
const WAVE_MS = 1500;
const RETENTION = { maxAgeMs: 10_000, recordMaxAgeMs: 20_000 };

interface Soak {
  seconds: number;
  plant?: Plant;
  signal?: AbortSignal;
  onSample(sample: Sample): void;
}

/** Rejects if the team does not do its work, or its process does not end by itself. */
export async function soak({ seconds, plant, signal, onSample }: Soak): Promise<void> {
  const folder = await stage(new URL('team', import.meta.url), plant);
  // It keeps every request, so it is not in the process that is measured.
  const model = await scriptedModel(({ results }) =>
    results.length > 0 ? 'Done.' : { calls: [{ name: 'look' }, { name: 'buy' }] },
  );
  try {
    const pace = { seconds, waveMs: WAVE_MS, sampleMs: (seconds * 1000) / SAMPLES };
    const settings: Settings = { ...pace, dir: join(folder, 'dir'), anthropic: model.anthropic, retention: RETENTION };
    const execArgv = ['--expose-gc', '--import', join(folder, 'probe.js')];
    const child = fork(join(folder, 'process.js'), [JSON.stringify(settings)], { execArgv });
    child.on('message', onSample);
    signal?.addEventListener('abort', () => child.kill('SIGKILL'));
    const [code, killer] = await once(child, 'close');
    signal?.throwIfAborted();
    if (code !== 0) throw new Error(`The team's process ended with ${killer ?? code}.`);
  } finally {
    await model.close();
    await unstage(folder);
  }
}
