import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Machine } from '../machine.js';
import { Side } from '../rounds.js';
import { type Load, type TimedSide, timeTrial } from '../throughput/sides.js';
import { DEADLINE_MS } from '../trial.js';

let compiled: string | undefined;

/** The modules are compiled once for the whole run, so that no trial holds the compiler's garbage. */
function modules(): string {
  if (compiled) return compiled;
  const folder = mkdtempSync(join(tmpdir(), 'troupe-bench-beam-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const sources = fileURLToPath(new URL('.', import.meta.url));
  execFileSync('elixirc', ['-o', folder, sources], { timeout: DEADLINE_MS });
  compiled = folder;
  return folder;
}

/** One side for each number of schedulers up to the cores, and none without Elixir. */
export function elixirSides(module: string, load: Load, { beam, cores }: Machine): TimedSide[] {
  const numbers = [load.agents, load.lap, load.warmUpMs, load.timedMs].map(String);
  return Array.from({ length: beam ? cores : 0 }, (_, index) => {
    const schedulers = index + 1;
    const main = ['-e', `Stopwatch.main(${module}, System.argv())`, '--', ...numbers];
    const args = ['--erl', `+S ${schedulers}:${schedulers}`, '-pa', modules(), ...main];
    return new Side(`Elixir, +S ${schedulers}`, () => timeTrial({ command: 'elixir', args }, load));
  });
}
