import { fromErrorData, TroupeError, toJson } from '@troupe/core';
import { quoted } from '../client/fault.js';
import type { Answer, Called, Failure, Outcome, Question } from '../commands.js';
import { dataOf } from '../rules/results.js';
import { remoteOf } from '../rules/wording.js';
import { type Begun, callerOf, type Errand } from './errands.js';
import type { Parts as Common, Schedule } from './schedule.js';

const MAX_QUESTIONS = 100;

type Parts = Common & { schedule: Schedule };

/** What comes of an errand. It is all committed together with the errand's end, and so counts once. */
export class Outcomes {
  readonly #parts: Parts;
  readonly #streamed = new WeakMap<Errand, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  stream(errand: Errand, { piece, anew }: Parameters<Called['remote.stream']>[0]): void {
    const { asks } = this.#parts.hub;
    const replyTo = errand.letter.event.replyTo ?? '';
    const before = this.#streamed.get(errand) ?? '';
    const text = anew ? piece : before + piece;
    const goesOn = !anew || text.startsWith(before);
    const delta = goesOn ? text.slice(before.length) : text;
    this.#streamed.set(errand, text);
    if (!goesOn) asks.stream(replyTo, '', '');
    if (delta) asks.stream(replyTo, delta, text);
  }

  settle(errand: Begun, outcome: Outcome): void {
    const { schedule, board, cancellations } = this.#parts;
    const lost = errand.task !== undefined && !this.owns(errand);
    try {
      if (errand.unwanted || lost) {
        schedule.remove(errand);
        const isOver = outcome.state === 'completed' || (outcome.state === 'failed' && outcome.over);
        if (!isOver) cancellations.cancel(errand);
      } else if (outcome.state === 'failed') this.#fail(errand, outcome);
      else if (outcome.state !== 'completed') this.#hold(errand, outcome);
      else if (errand.task !== undefined && board.task(errand.task).status !== 'claimed') {
        this.#keep(errand, { answer: outcome });
      } else this.#finish(errand, outcome);
    } catch (error) {
      if (!(error instanceof TroupeError)) throw error;
      schedule.remove(errand);
      if (outcome.state !== 'completed') cancellations.cancel(errand);
      schedule.report(errand, error);
    }
    schedule.fill(errand.agent);
  }

  /** Whether the errand's task on the board is still its agent's to finish. */
  owns({ agent, task }: Errand): boolean {
    const { owner, status } = this.#parts.board.task(task as string);
    return owner === agent && status !== 'done' && status !== 'cancelled';
  }

  #fail(errand: Begun, { error, over }: Failure): void {
    const { schedule, memory, cancellations } = this.#parts;
    schedule.remove(errand);
    if (error.code === 'REMOTE_UNCERTAIN') memory.doubt(errand);
    else if (!over) cancellations.cancel(errand);
    schedule.report(errand, fromErrorData(error) as TroupeError);
  }

  #finish(errand: Begun, answer: Answer): void {
    const { hub, schedule, board } = this.#parts;
    const { agent, letter, purpose } = errand;
    const { text, data, event } = answer;
    const wantsOutput = purpose === 'ask' && letter.event.data?.outputSchema !== undefined;
    const output = wantsOutput ? dataOf(answer) : undefined;
    const checked = (value: unknown) => toJson(value, hub.limits, `The answer of "${agent}"`);
    for (const part of [{ text, data, output }, answer.artifacts]) checked(part);
    const json = event && checked(event.data);
    const written = board.deposit(errand, answer);
    const result = { text, data, output, artifacts: written.length > 0 ? written : undefined };
    if (purpose === 'task') board.complete(errand, JSON.parse(JSON.stringify(result)));
    schedule.remove(errand);
    if (purpose === 'ask') this.#reply(errand, result);
    else if (event) hub.publish(callerOf(errand), event.type, json as string);
  }

  #hold(errand: Begun, question: Question): void {
    const { hub, errands, schedule, board } = this.#parts;
    const { agent, letter, purpose, address, delivery } = errand;
    const { state, text, mark } = question;
    const isAsked = purpose === 'ask' && hub.asks.isOpen(letter.event.replyTo as string);
    if (purpose !== 'task' && !isAsked) {
      const what = `${remoteOf(agent, address.url)} came back with ${state} (${quoted(text)})`;
      throw new TroupeError('REMOTE_FAILED', `${what}, but nobody who could answer has asked it or given it a task.`);
    }
    const decision = purpose === 'task' ? board.askPerson(errand, question) : undefined;
    this.#keep(errand, { question: { mark, decision, since: hub.clock.now() } });
    if (!isAsked) return;
    this.#reply(errand, { text, state, taskId: delivery.taskId });
    const questions = [...errands.of(agent, 'held')].filter((each) => each.purpose === 'ask');
    if (questions.length > MAX_QUESTIONS) schedule.abandon(questions[0] as Errand);
  }

  #keep(errand: Errand, kept: Pick<Errand, 'question' | 'answer'>): void {
    this.#parts.errands.save(errand, { ...kept, status: 'held' });
    this.#parts.schedule.watch(errand);
  }

  #reply(errand: Errand, data: object): void {
    this.#parts.hub.asks.reply(errand.agent, errand.letter.event.replyTo as string, data, callerOf(errand).cause);
  }
}
