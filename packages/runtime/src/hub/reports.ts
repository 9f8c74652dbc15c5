import { fromErrorData, type TroupeError } from '@troupe/core';
import type { Checkpoint, Holder, Output, Report, ToHub } from '../protocol.js';
import type { Answers } from './answers.js';
import type { Calls } from './calls.js';
import type { DeadLetters } from './dead-letters.js';
import type { Gate } from './gate.js';
import type { Ledger } from './ledger.js';
import type { CatchUp } from './mail/catch-up.js';
import type { Mailbox } from './mail/mailbox.js';
import type { Post } from './post.js';
import type { HostLink } from './threads/host-link.js';
import type { Start, Starts } from './threads/starts.js';
import type { Timers } from './timers.js';
import type { Member } from './tree/member.js';
import type { Strikes } from './tree/strikes.js';
import type { Supervision } from './tree/supervision.js';

interface Parts {
  ledger: Ledger;
  gate: Gate;
  post: Post;
  catchUp: CatchUp;
  deadLetters: DeadLetters;
  timers: Timers;
  answers: Answers;
  starts: Starts;
  calls: Calls;
  strikes: Strikes;
  supervision: Supervision;
  background(work: Promise<unknown>): void;
}

/** Takes in what the hosts send. A checkpoint is applied within one turn, and so is committed whole. */
export class Reports {
  readonly #parts: Parts;
  readonly #hungry = new WeakMap<HostLink, Set<Mailbox>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  receive(link: HostLink, { reports, wantsCredit, midRound }: Extract<ToHub, { kind: 'reports' }>): void {
    const { ledger, starts, catchUp } = this.#parts;
    const hungry = this.#hungry.get(link) ?? new Set();
    this.#hungry.set(link, hungry);
    for (const report of reports) {
      const start = starts.numbered(report.start);
      if (!start) continue;
      this.#apply(start, report);
      if (start.member.mailbox.hungry) hungry.add(start.member.mailbox);
    }
    if (wantsCredit) ledger.afterCommit(() => link.post({ kind: 'credit' }));
    if (midRound) return;
    for (const mailbox of hungry) catchUp.offer(mailbox);
    hungry.clear();
  }

  #apply(start: Start, report: Report): void {
    const { calls, supervision, background } = this.#parts;
    if (start.phase === 'ending') {
      // It is too late for it to leave, so the step that took it to its final state runs again in its next start.
      if (report.kind === 'checkpoint' && !report.done) this.#checkpoint(start, report);
      return;
    }
    switch (report.kind) {
      case 'checkpoint':
        this.#checkpoint(start, report);
        if (report.done) background(supervision.done(start, report.done.outputJson));
        break;
      case 'call':
        calls.make(start, report);
        break;
      case 'failure':
        background(supervision.failed(start, report.failure));
        break;
      default:
        report satisfies never;
    }
  }

  #checkpoint(start: Start, { cursor, passed, progress, state, outputs, invokes }: Checkpoint): void {
    const { ledger, gate, answers, strikes, supervision } = this.#parts;
    const { member, link } = start;
    const { name, mailbox } = member;
    if (start.phase === 'starting') {
      start.phase = 'running';
      start.settled.resolve();
      gate.announce('troupe.agent.started', {
        agent: name,
        thread: link.thread ?? 0,
        restarts: member.record.restarts,
      });
    }
    if (passed > 0) {
      mailbox.pass(cursor, passed);
      ledger.write('cursor', name, String(cursor));
      strikes.prune(member);
    }
    if (state !== undefined) {
      member.state = state;
      ledger.write('state', name, state);
    }
    if (progress) {
      start.progressed = true;
      supervision.progressed(member);
    }
    start.invokes = invokes?.length ?? 0;
    answers.release(name, (holder: Holder) =>
      typeof holder === 'number' ? holder <= cursor : !invokes?.includes(holder),
    );
    if (outputs) for (const output of outputs) this.#output(member, output);
  }

  #output(member: Member, output: Output): void {
    const { post, timers, deadLetters } = this.#parts;
    const source = member.name;
    switch (output.kind) {
      case 'event':
        post.emit({ type: output.type, json: output.json, source, to: output.to }, output.cause);
        break;
      case 'reply':
        post.reply(source, output.replyTo, output.json, output.cause);
        break;
      case 'timer':
        timers.set(member, output);
        break;
      case 'cancel':
        timers.cancel(member, output.id);
        break;
      case 'refusal':
        deadLetters.bury(source, output.letter, fromErrorData(output.error) as TroupeError);
        break;
      default:
        output satisfies never;
    }
  }
}
