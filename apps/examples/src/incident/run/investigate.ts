import { userInfo } from 'node:os';
import type { Team } from 'troupe';
import { InputError } from '../../program/input-error.js';
import { CASE, type Case } from '../board.js';
import type { Gathered } from '../logs/gather.js';
import { ANALYSTS } from '../team.js';
import type { Flags } from './flags.js';

const DEADLINE_MS = 24 * 60 * 60_000;

export const noCaseIn = (dir: string | undefined): InputError =>
  new InputError(`"${dir}" holds no investigation. Name your logs first, and decide when you have read the report.`);

const identityOf = ({ files }: Gathered): string =>
  JSON.stringify(files.map(({ path, bytes, calendar }) => [path, bytes, calendar.offset]).sort());

/** Puts the case on the board, which sets the lead to work, unless an earlier run has. Says whether it is new. */
export async function openCase({ workspace }: Team, logs: Gathered | undefined, flags: Flags): Promise<boolean> {
  const { dir, owner, approve, reject } = flags;
  const kept: Case | undefined = (await workspace.readArtifact(CASE))?.content;
  if (!kept) {
    if (!logs || approve.length + reject.length > 0) throw noCaseIn(dir);
    const content: Case = { ...logs, owner: owner ?? userInfo().username, analysts: ANALYSTS };
    await workspace.writeArtifact({ name: CASE, content });
    return true;
  }
  if (logs && identityOf(logs) !== identityOf(kept)) {
    throw new InputError(
      `"${dir}" holds an investigation of other logs, or of these before they changed. Leave out the logs to go on with it, or give another --dir.`,
    );
  }
  if (owner && owner !== kept.owner) throw new InputError(`The decisions in "${dir}" are for ${kept.owner} to make.`);
  return false;
}

/** Waits until only people have anything left to do. */
export async function settle(team: Team): Promise<void> {
  await team.idle({ timeoutMs: DEADLINE_MS });
  // The drafter has its own way round a failed request to the model.
  const failure = (await team.deadLetters.list()).find(({ agent }) => agent !== 'claude');
  if (failure) throw new InputError(`The investigation could not be finished. ${failure.message}`);
}
