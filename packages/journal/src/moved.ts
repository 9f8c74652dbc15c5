import { TroupeError } from '@troupe/core';
import type { MovableJournal } from './journal.js';

/** The kind of the record by which a journal says that it is not the team's live one. */
export const MOVE = 'move';

export interface MoveRecord {
  /** The same at both ends of one move. */
  id: string;
  team: string;
  /** A move goes through these in order. The first and third are the target's, and the others the source's. */
  stage: 'arriving' | 'leaving' | 'arrived' | 'left';
  /** For whoever tries to open it: where the team is, and what to do. */
  notice: string;
}

type Readable = Pick<MovableJournal, 'record' | 'close'>;

export async function moveOf(journal: Readable): Promise<MoveRecord | undefined> {
  const text = await journal.record(MOVE, '');
  return text === undefined ? undefined : JSON.parse(text);
}

/** Closes the journal and rejects, unless it is one that a team may use. */
export async function refuseIfMoved<Opened extends Readable>(journal: Opened, name: string): Promise<Opened> {
  try {
    const move = await moveOf(journal);
    if (move) throw new TroupeError('JOURNAL_FAILED', `${name} ${move.notice}`);
    return journal;
  } catch (error) {
    await journal.close();
    throw error;
  }
}
