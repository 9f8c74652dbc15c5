import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { definesAgents, isTeamDefinition, quote, type TeamDefinition, TroupeError } from '@troupe/core';
import { isHostThread } from './host-thread.js';
import type { Landmarks } from './hub/relocation.js';
import { importModule } from './modules.js';

type Called = (...args: never[]) => unknown;

/** The URL of the module that called `called`. */
function callerOf(called: Called): string | undefined {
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
function checkCaller(caller: string | undefined, call: string): void {
  if (!isHostThread() && !(caller !== undefined && definesAgents(caller))) return;
  const what = `${caller ?? 'A module'} calls ${call}, but the agents' threads import it too.`;
  const advice = 'Move the defineAgent calls into a module of their own, and import that where you start the team.';
  throw new TroupeError('TEAM_IN_AGENT_MODULE', `${what} ${advice}`);
}

export async function loadTeam(path: string): Promise<TeamDefinition> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory()) {
    throw new TroupeError('IMPORT_FAILED', `${path} is a folder. Name the module whose default export is the team.`);
  }
  if (!found?.isFile()) throw new TroupeError('IMPORT_FAILED', `There is no file ${path}.`);
  const { default: exported } = await importModule(pathToFileURL(path).href);
  // A TypeScript file that is loaded as CommonJS has its default export one level down.
  const team = isTeamDefinition(exported) ? exported : (exported as { default?: unknown } | undefined)?.default;
  if (isTeamDefinition(team)) return team;
  const example = "export default defineTeam({ name: 'my-team', children: [agent] })";
  throw new TroupeError('INVALID_DEFINITION', `The default export of ${path} is not a team. Write: ${example}.`);
}

/** The team that a user has given to `called`, and where the program and its `dir` are. Call it before any `await`. */
export async function takeTeam(called: Called, given: TeamDefinition | string, dir: string | undefined) {
  const caller = callerOf(called);
  checkCaller(caller, called.name);
  const definition = typeof given === 'string' ? await loadTeam(resolve(given)) : given;
  if (!isTeamDefinition(definition)) {
    const got = quote((definition as { kind?: unknown } | undefined)?.kind ?? definition);
    const example = `${called.name}(defineTeam({ name: 'my-team', children: [agent] }))`;
    throw new TroupeError('INVALID_DEFINITION', `${called.name} takes a team, but got ${got}. Write: ${example}.`);
  }
  const entry = typeof given === 'string' ? pathToFileURL(given).href : caller;
  const places: Landmarks = { ...(entry && { entry }), ...(dir && { dir: pathToFileURL(dir).href }) };
  return { definition, places };
}
