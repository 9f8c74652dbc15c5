// A server's process and all that it starts. Under a wrapper such as `npx`, the server itself is a grandchild.
import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { HAS_GROUPS, killServer, signalGroup } from './kill.js';
import type { StdioAddress } from './server.js';

const GRACE_MS = 1000;
const KILL_MS = 500;
const POLL_MS = 10;

const WATCHDOG = 'read _; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"';

/**
 * Ctrl-C does not reach a group of its own, and no listener runs in a process that is killed. But however this
 * thread ends, the watchdog's stdin closes, and it then ends the group.
 */
function startWatchdog(pid: number): ChildProcess {
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'troupe-mcp-watchdog', String(pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: getDefaultEnvironment(),
  });
  // A machine with no shell does without.
  return watchdog.on('error', () => {});
}

function environmentWith(env: StdioAddress['env'] = {}): Record<string, string> {
  // Windows ignores the case of a name, and would prefer the default PATH to the user's Path.
  const given = Object.keys(env).map((name) => (process.platform === 'win32' ? name.toUpperCase() : name));
  const defaults = Object.entries(getDefaultEnvironment()).filter(([name]) => !given.includes(name));
  return { ...Object.fromEntries(defaults), ...env };
}

const isRunning = (child: ChildProcess | undefined): boolean =>
  child?.pid !== undefined && child.exitCode === null && child.signalCode === null;

/** Polls, because no event tells of the end of a grandchild. Returns whether the condition came to hold. */
export async function holdsWithin(ms: number, condition: () => boolean): Promise<boolean> {
  const due = performance.now() + ms;
  while (!condition()) {
    if (performance.now() >= due) return false;
    await sleep(POLL_MS);
  }
  return true;
}

export class ProcessGroup {
  readonly leader: ChildProcessWithoutNullStreams;
  readonly #watchdog: ChildProcess | undefined;

  constructor({ command, args = [], env, cwd }: StdioAddress) {
    const options = { cwd, env: environmentWith(env), detached: HAS_GROUPS, windowsHide: true };
    this.leader = spawn(command, args, options) as ChildProcessWithoutNullStreams;
    const { pid } = this.leader;
    if (HAS_GROUPS && pid !== undefined) this.#watchdog = startWatchdog(pid);
  }

  /** In the order that the protocol asks for: the end of stdin, SIGTERM, and SIGKILL. */
  async stop(): Promise<void> {
    const { pid, stdin } = this.leader;
    if (pid === undefined) return;
    const gone = (): boolean => !isRunning(this.leader) && !(HAS_GROUPS && signalGroup(pid, 0));
    stdin.end();
    let stopped = await holdsWithin(GRACE_MS, gone);
    if (!stopped && HAS_GROUPS) {
      signalGroup(pid, 'SIGTERM');
      stopped = await holdsWithin(GRACE_MS, gone);
    }
    if (!stopped) killServer(pid);
    // The group's number is free for another from now on, so the watchdog must not fire.
    if (isRunning(this.#watchdog)) this.#watchdog?.kill('SIGKILL');
    await holdsWithin(KILL_MS, () => (stopped || gone()) && !isRunning(this.#watchdog));
  }
}
