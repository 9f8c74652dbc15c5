import { type Address, readControlFile } from '../control/address.js';
import { EXIT, Failure } from '../failure.js';
import { print } from '../terminal/output.js';
import { type Served, serve } from './serve.js';
import { type RunFlags, startUp } from './start-up.js';

export function announce(name: string, dir: string, url: string, served?: Served): void {
  print([`Team "${name}" is running in ${dir}.`, `Its control API is at ${url}`, ...(served?.lines ?? [])]);
}

/** Resolves when the team has closed: by `troupe down`, or because `interrupted` has resolved. */
export async function runTeam(
  file: string,
  dir: string,
  flags: RunFlags,
  interrupted: Promise<void>,
  onRunning: (name: string, address: Address, served?: Served) => void,
): Promise<void> {
  const team = await startUp(file, dir, flags, interrupted);
  if (!team) return;
  const served = await serve(team, dir, flags).catch(async (error) => {
    await team.close();
    if (error.code === 'TEAM_CLOSED') return undefined;
    throw error instanceof Failure ? error : new Failure(EXIT.notStarted, error.message);
  });
  const closed = team.closed.catch((error: Error) => {
    throw new Failure(EXIT.failed, `Team "${team.name}" had to close. ${error.message}`);
  });
  const announced = readControlFile(dir).then(
    (address) => onRunning(team.name, address, served),
    // It was closed while it started, and has taken control.json away.
    () => {},
  );
  await Promise.all([announced, Promise.race([closed, interrupted])]);
  await Promise.all([team.close(), closed]);
}
