import { type Cause, causeOf, type DeadLetter, type Letter, type TroupeError, toErrorData } from '@troupe/core';
import type { Logger } from 'pino';
import type { Asks } from './asks.js';
import type { Gate } from './gate.js';

const DEAD_LETTER = 'troupe.dead-letter';

/** Announces the events that cannot be handled. */
export class DeadLetters {
  readonly #gate: Gate;
  readonly #asks: Asks;
  readonly #log: Logger;

  constructor(gate: Gate, asks: Asks, log: Logger) {
    this.#gate = gate;
    this.#asks = asks;
    this.#log = log;
  }

  /** For an event in `agent`'s mailbox. If it is an ask that is still waiting, the asker hears why. */
  bury(agent: string, letter: Letter, why: TroupeError): void {
    const { event } = letter;
    if (event.replyTo !== undefined) this.#asks.fail(event.replyTo, why);
    // The first announcement is on the record, and a second could set off a third.
    if (event.type === DEAD_LETTER) this.#log.warn({ agent, seq: event.seq }, why.message);
    else this.announce(agent, event, why, causeOf(letter));
  }

  /** For an event that `agent` made, and that was not let into the journal. */
  announce(agent: string, event: DeadLetter['event'], why: TroupeError, cause: Cause | undefined): void {
    const { code: reason, message } = why;
    const error = why.cause === undefined ? undefined : toErrorData(why.cause);
    // A leaving agent can have a million events behind it, and `troupe.agent.left` has said why.
    const level = reason === 'AGENT_LEFT' ? 'debug' : 'warn';
    this.#log[level]({ agent, seq: event.seq, reason }, `Dead letter: ${message}`);
    this.#gate.announce(DEAD_LETTER, { reason, message, agent, event, error }, cause);
  }
}
