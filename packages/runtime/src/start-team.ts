import { type NoSchemas, type TeamDefinition, TroupeError } from '@troupe/core';
import { checkOptions } from './arguments.js';
import { deferred } from './deferred.js';
import type { Team } from './team.js';
import { type TeamOptions, teamOptionsSchema } from './team-options.js';
import { takeTeam } from './team-source.js';

function checkNotAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw new TroupeError('ABORTED', 'The start of the team was aborted.', { cause: signal.reason });
}

/** An import cannot be called off, and may never end, so it is left behind. */
async function unlessAborted<Result>(signal: AbortSignal | undefined, loading: Promise<Result>): Promise<Result> {
  const aborted = deferred();
  const abort = () => aborted.resolve();
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);
  await Promise.race([loading, aborted.promise]).finally(() => signal?.removeEventListener('abort', abort));
  checkNotAborted(signal);
  return loading;
}

/**
 * Starts a team, given its definition or the path of a module whose default export is one. It resolves when each agent
 * has started, or has failed to and is in its supervisor's hands.
 */
export async function startTeam<Events = NoSchemas, Replies = NoSchemas>(
  team: TeamDefinition<Events, Replies> | string,
  given?: TeamOptions,
): Promise<Team<Events, Replies>> {
  const options = checkOptions(teamOptionsSchema, given, 'startTeam');
  const { signal } = options;
  const { definition, places } = await unlessAborted(signal, takeTeam(startTeam, team, options.dir));
  // Agents' modules import this one too, and libsql aborts the process when a thread that holds it is ended.
  const [{ Lifetime }, { teamHandle }] = await Promise.all([import('./lifetime.js'), import('./team-handle.js')]);
  checkNotAborted(signal);
  const lifetime = await Lifetime.open(definition, options, places);
  const handle = teamHandle(lifetime);
  try {
    if (options.control) await (await import('./control/server.js')).serveControl(lifetime, handle, options);
    checkNotAborted(signal);
    const close = () => lifetime.close();
    signal?.addEventListener('abort', close);
    lifetime.beforeUnlock(() => signal?.removeEventListener('abort', close));
    await lifetime.start();
    checkNotAborted(signal);
  } catch (error) {
    await lifetime.close(0);
    throw error;
  }
  return handle as Team<Events, Replies>;
}
