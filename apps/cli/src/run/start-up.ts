import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Team, TeamOptions } from 'troupe';
import { readAddress } from '../control/address.js';
import { closeTeam } from '../control/close.js';
import { EXIT, Failure } from '../failure.js';
import { writeLog } from '../terminal/output.js';
import { whereThrown } from './where-thrown.js';

/** How long an interrupted start has to reach its control API. No agent starts before that, so none needs closing. */
const LOADING_MS = 5000;
const POLL_MS = 25;

export interface RunFlags {
  port?: number;
  threads?: number;
  logLevel: NonNullable<NonNullable<TeamOptions['log']>['level']>;
}

async function start(file: string, dir: string, { port, threads, logLevel }: RunFlags, token: string): Promise<Team> {
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${file} is a folder. Name the module whose default export is the team.`);
  }
  const { startTeam } = await import('troupe');
  const log = { level: logLevel, stream: { write: writeLog } };
  return startTeam(file, { dir, threads, log, control: { port, token } });
}

/** Left alone, Node would exit without a word when a module's top level waits and nothing else is going on. */
async function stalled(file: string): Promise<never> {
  await new Promise((resolve) => process.once('beforeExit', resolve));
  throw new Error(`${file} never finished loading: it awaits a promise that nothing will settle.`);
}

/**
 * `startTeam` gives no handle until every agent has started, which may take minutes, but the control API is up before
 * the first one does. The token tells this team's control.json from that of another in the same folder.
 */
async function closeWhileStarting(dir: string, token: string, starting: Promise<Team>): Promise<Team | undefined> {
  const settled = Promise.allSettled([starting]).then(() => true);
  const deadline = performance.now() + LOADING_MS;
  while (!(await Promise.race([settled, sleep(POLL_MS, false)]))) {
    const address = await readAddress(dir).catch(() => undefined);
    if (address?.token === token) {
      // However the call ends, `starting` tells what became of the team.
      await closeTeam(dir).catch(() => {});
      break;
    }
    if (performance.now() > deadline) return undefined;
  }
  return starting;
}

/** Resolves with the team, or with nothing if it was interrupted and nothing of it is left to close. */
export async function startUp(
  file: string,
  dir: string,
  flags: RunFlags,
  interrupted: Promise<void>,
): Promise<Team | undefined> {
  const token = Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString('base64url');
  const starting = Promise.race([start(file, dir, flags, token), stalled(file)]);
  let team: Team | undefined;
  try {
    team = await Promise.race([starting, interrupted.then(() => undefined)]);
  } catch (error) {
    throw new Failure(EXIT.notStarted, (error as Error).message, await whereThrown(error, file));
  }
  if (team) return team;
  // Ctrl-C also ends the process that compiles TypeScript, so a start that fails now is no fault of the team's.
  team = await closeWhileStarting(dir, token, starting).catch(() => undefined);
  await team?.close();
  return undefined;
}
