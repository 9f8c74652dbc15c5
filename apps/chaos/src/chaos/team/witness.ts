import { unlinkSync, writeSync } from 'node:fs';
import { type Job, type Report, TRAPPED, trapFile } from './protocol.js';

const DRIVER = 3;

/** Tells the driver, past Troupe. All threads write to one socket and wait, so no kill loses or reorders a line. */
export function report(what: Report): void {
  const bytes = Buffer.from(`${JSON.stringify(what)}\n`);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(DRIVER, bytes, sent);
}

/** Removing a file succeeds once, whatever thread or process tries it, and needs no room on the disk. */
function take(file: string): boolean {
  try {
    unlinkSync(`traps/${file}`);
    return true;
  } catch {
    return false;
  }
}

export function spring({ n, trap }: Job, site: string, agent = site): void {
  if (trap?.site !== site) return;
  if (!Array.from({ length: trap.times }, (_, time) => trapFile(n, time)).some(take)) return;
  report({ is: 'trap', kind: trap.kind, agent, n });
  if (trap.kind === 'throw') throw new Error(TRAPPED);
  if (trap.kind === 'exit') process.exit(1);
  for (;;);
}
