import { type ErrorData, fromErrorData, TroupeError } from '@troupe/core';
import type { Journal } from '@troupe/journal';
import type { Answers } from '../answers.js';
import type { DeadLetters } from '../dead-letters.js';
import { letterOf } from '../ledger.js';
import type { Member } from './member.js';
import type { Membership } from './membership.js';
import type { Roster } from './roster.js';

interface Parts {
  journal: Journal;
  roster: Roster;
  answers: Answers;
  deadLetters: DeadLetters;
  membership: Membership;
}

/** Counts how often each event has failed its agent, and takes a bad one out of the way. */
export class Strikes {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Charges a failure to an event. At the last of its `attempts` it becomes a dead letter, and is passed over. */
  async charge(member: Member, seq: number, error: ErrorData): Promise<void> {
    const { journal, roster, answers, deadLetters, membership } = this.#parts;
    const { name, record, options } = member;
    const count = (record.strikes[seq] ?? 0) + 1;
    record.strikes[seq] = count;
    roster.save(member);
    if (count < options.attempts) return;

    const letter = letterOf((await journal.bodies([seq])).get(seq) as string);
    const times = count === 1 ? 'once' : `${count} times`;
    const message = `"${name}" failed ${times} on "${letter.event.type}" (seq ${seq}): ${error.message}`;
    deadLetters.bury(name, letter, new TroupeError('STEP_FAILED', message, { cause: fromErrorData(error) }));
    record.skips.push(seq);
    roster.save(member);
    for (const { spawned } of answers.release(name, (holder) => holder === seq)) {
      const child = spawned === undefined ? undefined : roster.members.get(spawned);
      if (child) await membership.leave(child, `the step of "${name}" that spawned it became a dead letter`);
    }
  }

  /** Forgets the events that the agent's cursor has passed. */
  prune(member: Member): void {
    const { record, mailbox } = member;
    for (const seq in record.strikes) {
      if (Number(seq) > mailbox.cursor) continue;
      delete record.strikes[seq];
      record.skips = record.skips.filter((skip) => skip !== Number(seq));
      this.#parts.roster.save(member);
    }
  }
}
