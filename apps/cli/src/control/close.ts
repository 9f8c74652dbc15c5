import { endWatcher } from '../watch/marker.js';
import { isElsewhere } from './address.js';
import { callTeam } from './client.js';
import { isNoTeam } from './reader.js';

/** Closing waits for running steps, and then for each agent's resources in turn. */
const CLOSE_MS = 120_000;

/** Resolves when the team has closed and let go of `dir`, and no `run --watch` is left to open it again. */
export async function closeTeam(dir: string): Promise<void> {
  const absent = await callTeam(dir, '/v1/close', { body: {}, waitMs: CLOSE_MS }).then(
    () => undefined,
    (error) => {
      if (isNoTeam(error)) return error;
      throw error;
    },
  );
  const watched = !isElsewhere() && (await endWatcher(dir, CLOSE_MS));
  if (absent && !watched) throw absent;
}
