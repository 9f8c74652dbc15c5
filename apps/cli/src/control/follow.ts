import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, Failure } from '../failure.js';
import { complain, readerGone } from '../terminal/output.js';
import { isNoTeam, live, type Read } from './reader.js';

/** How long the team may hold a request while it has nothing new. */
export const LONG_POLL_MS = 20_000;
const RETRY_MS = 200;

/** A team that has closed, or is frozen, may answer again. */
export const isAway = (error: unknown) =>
  isNoTeam(error) || (error instanceof Failure && error.exitCode === EXIT.timeout);

/** Calls `step` again and again, through restarts of the team, for as long as someone reads the output. */
export async function follow(dir: string, step: (read: Read) => Promise<void>, whileAway?: () => Promise<void>) {
  const read = live(dir, readerGone);
  let away = false;
  while (!readerGone.aborted) {
    try {
      if (away) {
        await read('/v1/team');
        complain('The team answers again.');
        away = false;
      }
      await step(read);
    } catch (error) {
      if (readerGone.aborted) return;
      if (!isAway(error)) throw error;
      await whileAway?.();
      if (!away) complain('No team answers. Waiting for it; Ctrl-C ends this.');
      away = true;
      await sleep(RETRY_MS);
    }
  }
}
