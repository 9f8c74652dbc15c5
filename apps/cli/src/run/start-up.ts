import type { Team } from 'troupe';
import { EXIT, Failure } from '../failure.js';
import type { LogLevel } from '../flags/log-level.js';
import { type NatsFlags, natsOptionsOf } from '../flags/nats.js';
import { widthOf } from '../show.js';
import { print, writeLog } from '../terminal/output.js';
import { logsView } from '../views/events.js';
import type { ServeFlags } from './serve.js';
import { stalled } from './stalled.js';
import { whereThrown } from './where-thrown.js';

export interface RunFlags extends ServeFlags, NatsFlags {
  nats?: string;
  port?: number;
  /** No flag gives it: under `--watch`, each run takes that of the one before. */
  token?: string;
  threads?: number;
  waitForLock?: number;
  logLevel: LogLevel;
}

/** A person gets lines to read, and a program pino's own. */
export function showLog(line: string): void {
  const { stderr } = process;
  if (stderr.isTTY) print(logsView([JSON.parse(line)], { width: widthOf(stderr), now: Date.now(), flags: [] }), stderr);
  else writeLog(line);
}

async function start(file: string, dir: string, flags: RunFlags, signal: AbortSignal): Promise<Team> {
  const { port, token, threads, waitForLock: waitForLockMs, logLevel } = flags;
  const { startTeam } = await import('troupe');
  const log = { level: logLevel, stream: { write: showLog } };
  const nats = flags.nats === undefined ? undefined : natsOptionsOf(flags.nats, flags);
  return startTeam(file, { dir, nats, threads, waitForLockMs, log, signal, control: { port, token } });
}

export async function notStarted(error: unknown, file: string): Promise<Failure> {
  return new Failure(EXIT.notStarted, (error as Error).message, await whereThrown(error, file));
}

/** Resolves with the team, or with nothing if it was interrupted and nothing of it is left to close. */
export async function startUp(
  file: string,
  dir: string,
  flags: RunFlags,
  interrupted: Promise<void>,
): Promise<Team | undefined> {
  const controller = new AbortController();
  interrupted.then(() => controller.abort());
  try {
    return await Promise.race([start(file, dir, flags, controller.signal), stalled(file)]);
  } catch (error) {
    // Ctrl-C also ends the process that compiles TypeScript, so a start that fails now is no fault of the team's.
    if (controller.signal.aborted) return undefined;
    throw await notStarted(error, file);
  }
}
