// A dev server runs a module again after each edit, and Next.js runs one once for each bundle that holds it. So a
// `startTeam` that names the file and the `dir` of a team that is open is answered with that team.
import { resolve } from 'node:path';
import { TroupeError } from '@troupe/core';
import { unlessAborted } from './aborting.js';
import type { Team } from './team.js';
import type { TeamOptions } from './team-options.js';

export interface Started {
  team: Team;
  isClosing(): boolean;
}

interface Holder {
  /** A team that was given as a definition has none. */
  file: string | undefined;
  started: Promise<Started>;
  /** How often it has been handed out again. */
  repeats: number;
}

// By `dir`. It hangs on the global object, so that it is one even where a loader has made two copies of Troupe.
const globals = globalThis as Record<symbol, Map<string, Holder> | undefined>;
const KEY = Symbol.for('troupe.openTeams');
globals[KEY] ??= new Map();
const holders = globals[KEY];

/** A module that runs again subscribes again, and its new listener takes the durable name from its old one. */
function passOnDurables(team: Team, holder: Holder): void {
  const { subscribe } = team;
  const held = new Map<string, { repeats: number; unsubscribe(): void }>();
  team.subscribe = (pattern, listener, options) => {
    const { repeats } = holder;
    const name = options?.durable;
    if (name === undefined) return subscribe(pattern, listener, options);
    const earlier = held.get(name);
    if (earlier && earlier.repeats < repeats) earlier.unsubscribe();
    const unsubscribe = subscribe(pattern, listener, options);
    held.set(name, { repeats, unsubscribe });
    return unsubscribe;
  };
}

function heldHere(dir: string, cause: unknown): TroupeError {
  const what = `${dir} is in use by a team of this same process, ${process.pid}.`;
  const reload =
    "If a dev server has run your module again, give startTeam the path of the team's file, the same each time, and it returns the team that runs.";
  const advice = 'Otherwise close that team, or give this one another dir.';
  return new TroupeError('TEAM_LOCKED', `${what} ${reload} ${advice}`, { cause });
}

async function hold(dir: string, file: string | undefined, started: Promise<Started>): Promise<Team> {
  const holder: Holder = { file, started, repeats: 0 };
  const release = () => holders.get(dir) === holder && holders.delete(dir);
  if (!holders.has(dir)) holders.set(dir, holder);
  const { team } = await started.catch((error) => {
    release();
    throw error?.code === 'TEAM_LOCKED' && holders.has(dir) ? heldHere(dir, error) : error;
  });
  // It may have waited for the lock of another team of this process.
  holders.set(dir, holder);
  team.closed.then(release, release);
  if (file !== undefined) passOnDurables(team, holder);
  return team;
}

/** Resolves with nothing, once the `dir` is free, if the holder's own caller has aborted or closed it. */
async function teamOf({ started }: Holder): Promise<Team | undefined> {
  try {
    const { team, isClosing } = await started;
    if (!isClosing()) return team;
    await team.closed.catch(() => {});
  } catch (error) {
    if ((error as TroupeError).code !== 'ABORTED') throw error;
  }
  return undefined;
}

/** The team that this thread has open from that file on that `dir`, or else the one that `start` starts. */
export async function openOnce(given: unknown, options: TeamOptions, start: () => Promise<Started>): Promise<Team> {
  if (options.dir === undefined) return (await start()).team;
  const dir = resolve(options.dir);
  const file = typeof given === 'string' ? resolve(given) : undefined;
  for (let holder = holders.get(dir); file !== undefined && holder?.file === file; holder = holders.get(dir)) {
    const team = await unlessAborted(options.signal, teamOf(holder));
    if (!team) continue;
    holder.repeats++;
    return team;
  }
  return hold(dir, file, start());
}
