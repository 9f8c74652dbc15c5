import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Waits for as long as `holds` does, but no longer than `ms`. Looking again and again suits the waits that are rare:
 * the paths that every event takes then have nobody to tell.
 */
export async function waitWhile(holds: () => unknown, ms: number, everyMs = 5): Promise<void> {
  const deadline = Date.now() + ms;
  while (holds() && Date.now() < deadline) await sleep(everyMs);
}
