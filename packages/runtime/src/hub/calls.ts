import { toErrorData } from '@troupe/core';
import { loadDefinition } from '../modules.js';
import type { Answer, Call, CallReport } from '../protocol.js';
import type { AnswerRecord, Answers, CallKey } from './answers.js';
import type { Ask, Asks } from './asks.js';
import type { Ledger } from './ledger.js';
import type { Post } from './post.js';
import type { Start, Starts } from './threads/starts.js';
import type { Membership } from './tree/membership.js';
import type { Roster } from './tree/roster.js';
import type { Spawns } from './tree/spawns.js';

type Respond = (answer: Answer) => void;

interface Parts {
  ledger: Ledger;
  roster: Roster;
  post: Post;
  asks: Asks;
  answers: Answers;
  starts: Starts;
  membership: Membership;
  spawns: Spawns;
}

/** Carries out what steps wait for. A step that runs again gets the recorded answer, or waits on the same ask. */
export class Calls {
  readonly #parts: Parts;
  readonly #waiters = new WeakMap<AnswerRecord, Respond>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  make(start: Start, { id, call, key: given }: CallReport): void {
    const { ledger, answers } = this.#parts;
    const respond: Respond = (answer) =>
      ledger.afterCommit(() => start.link.post({ kind: 'answer', start: start.number, id, answer }));
    const refuse = (error: unknown) => respond({ error: toErrorData(error) });
    const key = given && { agent: start.member.name, ...given };
    const recorded = key && answers.get(key);
    if (call.kind === 'spawn') {
      const spawned = recorded ? this.#awaitSpawn(recorded) : this.#spawn(start, call, key);
      spawned.then((name) => respond({ json: JSON.stringify({ name }) }), refuse);
      return;
    }
    // Those that start after it need not wait, since one of them may be the one that it asks.
    start.settled.resolve();
    if (recorded?.json !== undefined) respond({ json: recorded.json });
    else if (recorded) this.#waiters.set(recorded, respond);
    else {
      try {
        this.#ask(start, call, key, respond);
      } catch (error) {
        refuse(error);
      }
    }
  }

  /** Takes in a record from the journal, and goes on waiting if it is an ask that has no answer yet. */
  restore(record: AnswerRecord): void {
    const { answers, asks } = this.#parts;
    answers.load(record);
    if (record.ask) asks.open(record.ask, (answer) => this.#answered(record, answer));
  }

  #ask(start: Start, call: Extract<Call, { kind: 'ask' }>, key: CallKey | undefined, respond: Respond): void {
    const { post, answers } = this.#parts;
    const { to, type, json, timeoutMs, cause } = call;
    const record: AnswerRecord | undefined = key && { ...key };
    const settle: Respond = record ? (answer) => this.#answered(record, answer) : respond;
    const blocks = typeof key?.holder === 'number';
    const ask: Ask = post.ask({ type, json, source: start.member.name, to }, { cause, timeoutMs, blocks }, settle);
    if (!record) return;
    record.ask = ask;
    answers.save(record);
    this.#waiters.set(record, respond);
  }

  #answered(record: AnswerRecord, answer: Answer): void {
    const { answers } = this.#parts;
    if ('error' in answer) answers.delete(record);
    else if (answers.get(record) === record) answers.save(Object.assign(record, { json: answer.json, ask: undefined }));
    this.#waiters.get(record)?.(answer);
  }

  async #spawn(start: Start, call: Extract<Call, { kind: 'spawn' }>, key: CallKey | undefined): Promise<string> {
    const { answers, spawns, starts, membership } = this.#parts;
    const definition = await loadDefinition(call.address);
    if (call.options.name !== undefined) await membership.departureOf(call.options.name);
    // The next start of the spawner makes the call again, and nobody reads this answer.
    if (starts.of(start.member) !== start) return '';
    const options = { ...call.options, under: call.options.under ?? start.member.name };
    const member = spawns.begin({ definition, options, inputJson: call.inputJson });
    const record = { agent: start.member.name, holder: 0, name: '', ...key, spawned: member.name };
    if (key) answers.save(record);
    return this.#awaitSpawn(record);
  }

  async #awaitSpawn(record: AnswerRecord): Promise<string> {
    const { roster, spawns, answers } = this.#parts;
    const name = record.spawned as string;
    try {
      await spawns.started(roster.members.get(name));
      return name;
    } catch (error) {
      answers.delete(record);
      throw error;
    }
  }
}
