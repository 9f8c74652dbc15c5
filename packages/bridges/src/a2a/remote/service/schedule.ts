import { type Cancel, type HubAccess, type Origin, type Task, TroupeError } from '@troupe/core';
import { WAKE } from '../commands.js';
import { eventInWords, remoteOf, taskInWords } from '../rules/wording.js';
import { type Traits, traitsOf } from '../spec.js';
import type { Board } from './board.js';
import type { Cancellations } from './cancellations.js';
import type { Begun, Errand, Errands } from './errands.js';
import type { Memory } from './memory.js';

/** How long an unwanted message has to bring its task's id. After that, the task must be looked for. */
const GRACE_MS = 10_000;
const QUESTION_MS = 24 * 3_600_000;

export interface Parts {
  hub: HubAccess;
  errands: Errands;
  memory: Memory;
  board: Board;
  cancellations: Cancellations;
}

/** Which errands run, until when, and how one ends without a result. */
export class Schedule {
  readonly #parts: Parts;
  readonly #alarms = new Map<Errand, Cancel>();
  #halted = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  traitsOf(agent: string): Traits | undefined {
    return traitsOf(this.#parts.hub.agents.get(agent)?.definition);
  }

  /** Fills the agent's free places, asks first. Its thread is told of any change, and always if there is a `reason`. */
  fill(agent: string, reason?: Origin): void {
    const { hub, errands } = this.#parts;
    const { active, leaving } = hub.agents.get(agent) ?? {};
    const traits = this.traitsOf(agent);
    if (!traits || leaving) return;
    let origin = reason;
    const hasRoom = () => active && !this.#halted && errands.of(agent, 'running').size < traits.concurrency;
    for (const onlyAsks of [true, false]) {
      for (const errand of errands.of(agent, 'queued')) {
        if (!hasRoom()) break;
        if ((!onlyAsks || errand.purpose === 'ask') && this.#begin(errand, traits)) origin = errand.letter;
      }
    }
    if (!origin) return;
    const { seq, type } = origin.event;
    const running = [...errands.of(agent, 'running')].map(({ id }) => id);
    hub.wake(agent, WAKE, { errands: running }, { event: { seq, type }, trail: origin.trail });
  }

  /** Sets the deadline that goes with the errand's status. A person's answer has none. */
  watch(errand: Errand): void {
    const { hub } = this.#parts;
    const { agent, status, question, unwanted, purpose } = errand;
    const timeoutMs = this.traitsOf(agent)?.timeoutMs;
    this.#unwatch(errand);
    const ring = (due: number, act: () => void) => this.#halted || this.#alarms.set(errand, hub.clock.alarm(due, act));
    if (unwanted) ring(hub.clock.now() + GRACE_MS, () => this.abandon(errand));
    else if (status === 'held' && purpose === 'ask')
      ring((question?.since ?? 0) + QUESTION_MS, () => this.abandon(errand));
    else if (status === 'running' && timeoutMs) {
      ring(hub.clock.now() + timeoutMs, () => {
        // The result may be there, and wait for the agent to be resumed.
        if (!hub.agents.get(agent)?.active) return this.watch(errand);
        const { address, delivery } = errand as Begun;
        const what = delivery.stage === 'unsent' ? 'could not be reached' : 'did not finish';
        const message = `${remoteOf(agent, address.url)} ${what} within timeoutMs (${timeoutMs} ms), so the work is called off.`;
        this.withdraw(errand, new TroupeError('REMOTE_TIMEOUT', message));
      });
    }
  }

  /** Ends an errand that nobody wants, or that has failed with `why`, and has its remote task cancelled. */
  withdraw(errand: Errand, why?: TroupeError): void {
    const inFlight = errand.status === 'running' && errand.delivery?.stage === 'sent' && !errand.delivery.taskId;
    if (inFlight) {
      this.#parts.errands.save(errand, { unwanted: true });
      this.watch(errand);
    } else this.abandon(errand);
    if (why) this.report(errand, why);
  }

  /** Ends it at once, whatever is on its way. */
  abandon(errand: Errand): void {
    this.remove(errand);
    this.#parts.cancellations.cancel(errand);
    this.#parts.board.withdrawQuestion(errand);
    if (errand.status === 'running') this.fill(errand.agent, errand.letter);
  }

  remove(errand: Errand): void {
    this.#unwatch(errand);
    this.#parts.errands.delete(errand);
  }

  /** Tells the asker. With none, the event becomes a dead letter, which also releases a task. */
  report({ agent, letter }: Pick<Errand, 'agent' | 'letter'>, why: TroupeError): void {
    const { asks } = this.#parts.hub;
    const { replyTo } = letter.event;
    if (replyTo !== undefined && asks.isOpen(replyTo)) asks.fail(replyTo, why);
    else this.#parts.hub.bury(agent, letter, why);
  }

  halt(): void {
    this.#halted = true;
    for (const cancel of this.#alarms.values()) cancel();
  }

  #unwatch(errand: Errand): void {
    this.#alarms.get(errand)?.();
    this.#alarms.delete(errand);
  }

  #begin(errand: Errand, { address, instructions }: Traits): boolean {
    const { errands, memory, board } = this.#parts;
    const { event } = errand.letter;
    if (!errand.delivery) {
      const task = errand.task === undefined ? undefined : this.#takeUp(errand);
      if (errand.task !== undefined && !task) return false;
      const text = task
        ? taskInWords(task, board.neededFor(errand.agent, task), instructions)
        : eventInWords(event, instructions);
      // A task that comes back, and an ask from a step that runs again, are the same work until a person says otherwise.
      const isStepsAsk = event.replyTo !== undefined && event.cause !== undefined;
      const work = task
        ? [task.id, task.answers.length, task.reviews.length]
        : isStepsAsk
          ? [event.source, event.cause, event.type, event.data]
          : undefined;
      errands.save(errand, { status: 'running', address, text, ...memory.deliveryFor({ ...errand, address }, work) });
    } else errands.save(errand, { status: 'running' });
    this.watch(errand);
    return true;
  }

  /** Ends the errand unless its task is now the agent's to work on. */
  #takeUp(errand: Errand): Task | undefined {
    const { errands, board } = this.#parts;
    let task: Task | undefined;
    try {
      const other = errands.forTask(errand.task as string);
      if (other?.agent !== errand.agent) task = board.takeUp(errand);
      // The board has yet to tell of that agent's loss of the task.
      if (task && other) this.withdraw(other);
    } catch (error) {
      // A denial, or a chain that was cut, is on the record already.
      if (!(error instanceof TroupeError)) throw error;
    }
    if (!task) errands.delete(errand);
    return task;
  }
}
