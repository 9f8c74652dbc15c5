import type { Answer, Holder } from '../protocol.js';
import type { Ask } from './asks.js';
import type { Ledger } from './ledger.js';

interface CallKey {
  agent: string;
  holder: Holder;
  name: string;
}

/** A call as the journal's `answer` record holds it. One that failed has none, so that it is made again. */
export interface AnswerRecord extends CallKey {
  answer?: Answer;
  /** Present for a `once`, which with no `answer` has begun and not finished. */
  idempotencyKey?: string;
  /** How many times that `once` has begun. */
  attempt?: number;
  /** Present for a command whose effect is not undone when the agent starts afresh. */
  lasting?: true;
  /** Present while it waits for a reply. */
  ask?: Ask;
  /** The agent that it added. */
  spawned?: string;
}

const keyOf = ({ agent, holder, name }: CallKey): string => JSON.stringify([agent, holder, name]);

/** The calls of the steps and invokes that have not ended, kept for the case that those run again. */
export class Answers {
  readonly #ledger: Ledger;
  readonly #byAgent = new Map<string, Map<Holder, Map<string, AnswerRecord>>>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  get({ agent, holder, name }: CallKey): AnswerRecord | undefined {
    return this.#byAgent.get(agent)?.get(holder)?.get(name);
  }

  /** Takes in a record that the journal has already. */
  load(record: AnswerRecord): void {
    const holders = this.#byAgent.get(record.agent) ?? new Map<Holder, Map<string, AnswerRecord>>();
    const calls = holders.get(record.holder) ?? new Map<string, AnswerRecord>();
    this.#byAgent.set(record.agent, holders.set(record.holder, calls.set(record.name, record)));
  }

  save(record: AnswerRecord): void {
    this.load(record);
    this.#ledger.write('answer', keyOf(record), () => JSON.stringify(record));
  }

  delete(record: AnswerRecord): void {
    if (this.get(record) !== record) return;
    this.#byAgent.get(record.agent)?.get(record.holder)?.delete(record.name);
    this.#ledger.write('answer', keyOf(record), null);
  }

  /** Forgets those of the agent's calls that will not be made again, and returns them. */
  release(agent: string, isOver: (record: AnswerRecord) => boolean): AnswerRecord[] {
    const holders = this.#byAgent.get(agent);
    if (!holders) return [];
    const released: AnswerRecord[] = [];
    for (const [holder, calls] of holders) {
      for (const record of calls.values()) {
        if (!isOver(record)) continue;
        if (record.ask) record.ask.blocks = false;
        this.delete(record);
        released.push(record);
      }
      if (calls.size === 0) holders.delete(holder);
    }
    if (holders.size === 0) this.#byAgent.delete(agent);
    return released;
  }
}
