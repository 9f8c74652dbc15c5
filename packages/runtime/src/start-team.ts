import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { definesAgents, isTeamDefinition, type NoSchemas, quote, type TeamDefinition, TroupeError } from '@troupe/core';
import { checkOptions } from './arguments.js';
import { isHostThread } from './host-thread.js';
import { importModule } from './modules.js';
import type { Team } from './team.js';
import { type TeamOptions, teamOptionsSchema } from './team-options.js';

/** The URL of the module that called `called`. */
function callerOf(called: typeof startTeam): string | undefined {
  const { prepareStackTrace } = Error;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  try {
    Error.prepareStackTrace = (_error, sites) => sites;
    Error.captureStackTrace(holder, called);
    const file = holder.stack?.[0]?.getFileName() ?? undefined;
    return file !== undefined && isAbsolute(file) ? pathToFileURL(file).href : file;
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/** An agent's thread imports the module that defines the agent, and would start the team again there. */
function checkCaller(caller: string | undefined): void {
  if (!isHostThread() && !(caller !== undefined && definesAgents(caller))) return;
  const what = `${caller ?? 'A module'} calls startTeam, but the agents' threads import it too.`;
  const advice = 'Move the defineAgent calls into a module of their own, and import that where you start the team.';
  throw new TroupeError('TEAM_IN_AGENT_MODULE', `${what} ${advice}`);
}

async function loadTeam(file: string): Promise<TeamDefinition> {
  const path = resolve(file);
  if (!existsSync(path)) throw new TroupeError('IMPORT_FAILED', `There is no file ${path}.`);
  const { default: exported } = await importModule(pathToFileURL(path).href);
  // A TypeScript file that is loaded as CommonJS has its default export one level down.
  const team = isTeamDefinition(exported) ? exported : (exported as { default?: unknown } | undefined)?.default;
  if (isTeamDefinition(team)) return team;
  const example = "export default defineTeam({ name: 'my-team', children: [agent] })";
  throw new TroupeError('INVALID_DEFINITION', `The default export of ${path} is not a team. Write: ${example}.`);
}

/**
 * Starts a team, given its definition or the path of a module whose default export is one. It resolves when each agent
 * has started, or has failed to and is in its supervisor's hands.
 */
export async function startTeam<Events = NoSchemas, Replies = NoSchemas>(
  team: TeamDefinition<Events, Replies> | string,
  given?: TeamOptions,
): Promise<Team<Events, Replies>> {
  checkCaller(callerOf(startTeam));
  const options = checkOptions(teamOptionsSchema, given, 'startTeam');
  const definition = typeof team === 'string' ? await loadTeam(team) : team;
  if (!isTeamDefinition(definition)) {
    const got = quote((definition as { kind?: unknown } | undefined)?.kind ?? definition);
    const example = "startTeam(defineTeam({ name: 'my-team', children: [agent] }))";
    throw new TroupeError('INVALID_DEFINITION', `startTeam takes a team, but got ${got}. Write: ${example}.`);
  }
  // Agents' modules import this one too, and libsql aborts the process when a thread that holds it is ended.
  const [{ Lifetime }, { teamHandle }] = await Promise.all([import('./lifetime.js'), import('./team-handle.js')]);
  const lifetime = await Lifetime.open(definition, options);
  const handle = teamHandle(lifetime);
  try {
    if (options.control) await (await import('./control/server.js')).serveControl(lifetime, handle, options);
    await lifetime.start();
  } catch (error) {
    await lifetime.close(0);
    throw error;
  }
  return handle as Team<Events, Replies>;
}
