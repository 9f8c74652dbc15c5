import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import type { ZodType } from 'zod';
import { interruption } from './interruption.js';
import { scratchRoot } from './scratch.js';

export const DEADLINE_MS = 120_000;

export interface Program {
  command: string;
  args: string[];
}

/** A JavaScript file runs on plain `node`, with no loader. */
export function node(file: URL, ...args: string[]): Program {
  const loader = file.pathname.endsWith('.ts') ? ['--import', import.meta.resolve('tsx')] : [];
  return { command: process.execPath, args: [...loader, fileURLToPath(file), ...args] };
}

/** Runs a program that checks its own work and prints its measurements as a last line of JSON. */
export async function runTrial<Sample>(
  { command, args }: Program,
  schema: ZodType<Sample>,
  deadlineMs: number = DEADLINE_MS,
): Promise<Sample> {
  interruption.throwIfAborted();
  // A team with no `dir` keeps its journal in TMPDIR, which must be the disk that the synced one is on.
  const env = { ...process.env, TMPDIR: scratchRoot() };
  const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const kill = (): boolean => child.kill('SIGKILL');
  let overdue = false;
  const deadline = setTimeout(() => (overdue = kill()), deadlineMs);
  interruption.addEventListener('abort', kill);
  try {
    const [output, [code, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    interruption.throwIfAborted();
    const trial = `\`${[command, ...args].join(' ')}\``;
    if (overdue) throw new Error(`${trial} did not finish in ${deadlineMs / 1000} s.`);
    if (code !== 0) throw new Error(`${trial} ended with ${signal ?? `exit code ${code}`}. ${output}`.trim());
    return schema.parse(JSON.parse(output.trim().split('\n').at(-1) ?? ''));
  } finally {
    clearTimeout(deadline);
    interruption.removeEventListener('abort', kill);
  }
}
