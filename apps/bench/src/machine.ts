import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { arch, availableParallelism, cpus, platform } from 'node:os';

export interface Machine {
  cpu: string;
  cores: number;
  system: string;
  node: string;
  /** `null` when no working `elixir` is on the PATH. */
  beam: { elixir: string; otp: string } | null;
  /** Its version, or `null` when it is not installed in `apps/bench/langgraph`. */
  langGraph: string | null;
}

function findBeam(): Machine['beam'] {
  const script = 'IO.puts("#{System.version()} #{System.otp_release()}")';
  const { status, stdout } = spawnSync('elixir', ['-e', script], { encoding: 'utf8', timeout: 30_000 });
  const [elixir, otp] = status === 0 ? stdout.trim().split(' ') : [];
  return elixir && otp ? { elixir, otp } : null;
}

function findLangGraph(): string | null {
  const manifest = new URL('../langgraph/node_modules/@langchain/langgraph/package.json', import.meta.url);
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version : null;
}

export function describeMachine(): Machine {
  return {
    cpu: cpus()[0]?.model.trim() ?? 'unknown CPU',
    cores: availableParallelism(),
    system: `${platform()} ${arch()}`,
    node: process.versions.node,
    beam: findBeam(),
    langGraph: findLangGraph(),
  };
}
