import { callTeam } from './client.js';

/** Closing waits for running steps, and then for each agent's resources in turn. */
const CLOSE_MS = 120_000;

/** Resolves when the team has closed and let go of `dir`. */
export async function closeTeam(dir: string): Promise<void> {
  await callTeam(dir, '/v1/close', { body: {}, waitMs: CLOSE_MS });
}
