// The hub's thread loads this for every team, so it imports nothing heavy.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const HAS_GROUPS = process.platform !== 'win32';

/** Signals the process group that `pid` leads. Returns whether anything was there to receive it. */
export function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  // To the kernel, 0 means our own group, and -1 every process that we may signal.
  if (!(pid > 1)) return false;
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** Kills a server at once, with all that it has started. Never throws. */
export function killServer(pid: number): void {
  if (HAS_GROUPS) {
    signalGroup(pid, 'SIGKILL');
    return;
  }
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  try {
    // Synchronous, so that it also works in an `exit` listener.
    spawnSync(taskkill, ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true, timeout: 1500 });
  } catch {
    // There is no other way to reach the tree.
  }
}
