import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { TroupeError, toErrorData } from '@troupe/core';
import type { Answer, Call, CallReport, Outcome, Response } from '../protocol.js';
import type { Telemetry } from '../telemetry/telemetry.js';
import type { AnswerRecord, Answers } from './answers.js';
import type { Asks } from './asks.js';
import type { Ledger } from './ledger.js';
import type { Machines } from './machines/machines.js';
import type { Post } from './post.js';
import type { Roles } from './roles/roles.js';
import type { Vault } from './roles/vault.js';
import type { Services } from './services/services.js';
import type { Start, Starts } from './threads/starts.js';
import type { Trace } from './trace.js';
import type { Membership } from './tree/membership.js';
import type { Roster } from './tree/roster.js';
import type { Spawns } from './tree/spawns.js';

type Respond = (answer: Response) => void;
type CallOf<Kind> = Extract<Call, { kind: Kind }>;

interface Parts {
  teamId: string;
  ledger: Ledger;
  roster: Roster;
  post: Post;
  asks: Asks;
  answers: Answers;
  trace: Trace;
  telemetry: Telemetry;
  starts: Starts;
  machines: Machines;
  membership: Membership;
  spawns: Spawns;
  services: Services;
  roles: Roles;
  vault: Vault;
}

/** Carries out what steps wait for. A step that runs again gets the recorded answer, or waits on the same ask. */
export class Calls {
  readonly #parts: Parts;
  readonly #waiters = new WeakMap<AnswerRecord, Respond>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  make(start: Start, { id, call, key }: CallReport): void {
    const { ledger, answers, trace } = this.#parts;
    const agent = start.member.name;
    const traced = key && !key.untraced && call.kind !== 'outcome';
    if (traced) trace.called(agent, start.number, key, call.kind === 'spawn' ? this.#cleaned(call) : call);
    const respond: Respond = (answer) => {
      // An answer that comes after its step has ended had no part in that step.
      const late = typeof key?.holder === 'number' && start.reported && key.holder <= start.cursor;
      if (traced && !late && !('begin' in answer)) trace.answered(agent, start.number, key, answer);
      ledger.afterCommit(() => start.link.post({ kind: 'answer', start: start.number, id, answer }));
    };
    const fresh = key && { agent, holder: key.holder, name: key.name };
    const recorded = fresh && answers.get(fresh);
    const refuse = (error: unknown) => respond({ error: toErrorData(error) });
    switch (call.kind) {
      case 'spawn':
        (recorded ? this.#awaitSpawn(recorded) : this.#spawn(start, call, fresh)).then(
          (name) => respond({ json: JSON.stringify({ name }) }),
          refuse,
        );
        break;
      case 'ask':
        // Those that start after it need not wait, since one of them may be the one that it asks.
        start.settled.resolve();
        if (recorded?.answer) respond(recorded.answer);
        else if (recorded) this.#waiters.set(recorded, respond);
        else this.#ask(agent, call, fresh, respond);
        break;
      case 'once':
        respond(recorded?.answer ?? this.#begin(start, call, recorded ?? (fresh as AnswerRecord)));
        break;
      case 'command':
        if (recorded?.answer) respond(recorded.answer);
        else this.#command(start, call, fresh).then(respond, refuse);
        break;
      case 'outcome':
        // It was recorded on arrival, so this tells the step when that is committed, and which result stands.
        start.working--;
        respond(recorded?.answer ?? call.answer);
        break;
      default:
        call satisfies never;
    }
  }

  /** Takes in how a `once` ended. The work is done whether or not its start still runs, so it counts either way. */
  finished(
    start: number,
    { agent, idempotencyKey, answer, final }: Outcome,
    key: NonNullable<CallReport['key']>,
  ): void {
    const { answers, trace } = this.#parts;
    const record = answers.get({ agent, ...key });
    // Two runs can overlap after a restart. The first to finish stands.
    if (!key.untraced) trace.answered(agent, start, key, (final && record?.answer) || answer);
    if (record?.answer) return;
    if (final && record?.idempotencyKey === idempotencyKey) answers.save({ ...record, answer });
  }

  /** Takes in a record from the journal, and goes on waiting if it is an ask that has no answer yet. */
  restore(record: AnswerRecord): void {
    const { answers, asks } = this.#parts;
    answers.load(record);
    if (!record.ask) return;
    // Nobody could answer while the team was down, and an ask that failed for that would be made a second time.
    record.ask.deadline = this.#parts.ledger.clock.now() + record.ask.timeoutMs;
    asks.open(record.ask, (answer) => this.#answered(record, answer));
  }

  /** A spawn is noted for replay before it is refused for a secret in its input. */
  #cleaned(call: CallOf<'spawn'>): CallOf<'spawn'> {
    return { ...call, inputJson: call.inputJson && this.#parts.vault.redactor.json(call.inputJson) };
  }

  /** Notes that a `once` is under way, and returns the key that is the same on every try of it, and on no other call. */
  #begin(start: Start, { retryOf }: CallOf<'once'>, record: AnswerRecord): Response {
    const { teamId, answers } = this.#parts;
    const { agent, holder, name } = record;
    // A `seq` is the team's, but each life of an agent has its own first step and counts its invokes anew.
    const life = typeof holder === 'number' && holder > 0 ? 0 : start.member.record.born;
    const identity = JSON.stringify([teamId, agent, life, retryOf ?? holder, name]);
    const idempotencyKey = createHash('sha256').update(identity).digest('hex').slice(0, 32);
    const attempt = (record.attempt ?? 0) + 1;
    answers.save({ ...record, idempotencyKey, attempt });
    start.working++;
    return { begin: idempotencyKey, attempt };
  }

  async #command(
    start: Start,
    { name, json, cause, lasting }: CallOf<'command'>,
    record?: AnswerRecord,
  ): Promise<Answer> {
    const { services, answers, vault } = this.#parts;
    if (!start.commands) {
      start.commands = new AbortController();
      setMaxListeners(0, start.commands.signal);
    }
    const { signal } = start.commands;
    // A command that does not wait is recorded at once, since its start may end within this turn.
    const result = services.answer(name, json, { name: start.member.name, cause, signal });
    const answer = { json: vault.redactor.json(typeof result === 'string' ? result : await result) };
    if (record && !signal.aborted) answers.save({ ...record, answer, lasting });
    return answer;
  }

  #ask(source: string, call: CallOf<'ask'>, record: AnswerRecord | undefined, respond: Respond): void {
    const { post, answers } = this.#parts;
    const { to, type, json, timeoutMs } = call;
    const traced = this.#parts.telemetry.events?.asking(call, call.cause);
    const { cause } = traced ?? call;
    const settle = (answer: Answer) => {
      traced?.settled(answer);
      if (record) this.#answered(record, answer);
      else respond(answer);
    };
    try {
      const blocks = typeof record?.holder === 'number';
      this.#parts.services.checkAsk(source, { to, blocks, cause: cause?.seq });
      const ask = post.ask({ type, json, source, to }, { cause, timeoutMs, blocks }, settle);
      if (!record) return;
      answers.save(Object.assign(record, { ask }));
      this.#waiters.set(record, respond);
    } catch (error) {
      const answer = { error: toErrorData(error) };
      traced?.settled(answer);
      respond(answer);
    }
  }

  #answered(record: AnswerRecord, answer: Answer): void {
    const { answers } = this.#parts;
    if ('error' in answer) answers.delete(record);
    else if (answers.get(record) === record) answers.save(Object.assign(record, { answer, ask: undefined }));
    this.#waiters.get(record)?.(answer);
  }

  async #spawn(start: Start, call: CallOf<'spawn'>, record: AnswerRecord | undefined): Promise<string> {
    const { answers, spawns, starts, membership, roles, services, machines } = this.#parts;
    const definition = await machines.load(call.address, start.link.machine);
    if (call.options.name !== undefined) await membership.departureOf(call.options.name);
    if (starts.of(start.member) !== start) throw new TroupeError('ABORTED', `"${start.member.name}" has stopped.`);
    const { name: by } = start.member;
    const { inputJson, cause } = call;
    const { under = by, role: wanted = definition.role } = call.options;
    const role = roles.forSpawn({ name: by, cause }, wanted, under);
    services.checkSpawn(by, 1);
    // What follows from a spawn begins a new chain.
    const news = cause && { ...cause, detached: true as const };
    const options = { ...call.options, under, role };
    const member = spawns.begin({ definition, options, inputJson, map: start.member.record.map, by, cause: news });
    if (!record) return spawns.started(member).then(() => member.name);
    answers.save(Object.assign(record, { spawned: member.name }));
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
