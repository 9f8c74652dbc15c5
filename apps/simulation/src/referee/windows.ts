import type { TroupeEvent, WindowResult } from '@troupe/core';
import type { Outcome } from '../outcome.js';
import { WINDOW } from '../play/script.js';
import type { Life } from './life.js';
import type { Log } from './log.js';

interface Open {
  owner: Life;
  trigger: TroupeEvent;
  arrived: TroupeEvent[];
}

const seqsOf = (events: readonly TroupeEvent[]): string => events.map(({ seq }) => seq).join();

/** Works out from the journal what each window must hold, and when it must close. */
export class Windows {
  readonly #outcome: Outcome;
  readonly #log: Log;
  readonly #lives: ReadonlyMap<string, Life>;
  #open: Open[] = [];

  constructor(outcome: Outcome, log: Log, lives: ReadonlyMap<string, Life>) {
    this.#outcome = outcome;
    this.#log = log;
    this.#lives = lives;
  }

  see(event: TroupeEvent): void {
    const reaches = ({ name }: Life) => event.to === undefined || event.to === name;
    if (event.type === 'troupe.window.closed') this.#closed(event);
    else if (event.type === WINDOW.opensOn) {
      for (const owner of this.#lives.values()) {
        if (owner.part.kind === 'collector' && reaches(owner)) this.#open.push({ owner, trigger: event, arrived: [] });
      }
    } else if (event.type.startsWith('b.')) {
      const own = this.#triggerOf(event);
      for (const { owner, trigger, arrived } of this.#open) {
        const belongs = reaches(owner) && (own ?? trigger) === trigger;
        if (belongs && event.time < trigger.time + WINDOW.ms) arrived.push(event);
      }
    }
  }

  atRest(): void {
    for (const { owner, trigger } of this.#open) {
      if (owner.lastMail !== undefined) continue;
      this.#outcome.fail('Windows', `the window of "${owner.name}" for #${trigger.seq} has not closed.`);
    }
  }

  #triggerOf({ cause }: TroupeEvent): TroupeEvent | undefined {
    const event = cause === undefined ? undefined : this.#log.events.get(cause);
    return event && (event.type === WINDOW.opensOn ? event : this.#triggerOf(event));
  }

  #closed({ to, time, data }: TroupeEvent): void {
    const result: WindowResult = data;
    const fail = (what: string) =>
      this.#outcome.fail('Windows', `the window of "${to}" for #${result.trigger.seq} ${what}.`);
    const open = this.#open.find(({ owner, trigger }) => owner.name === to && trigger.seq === result.trigger.seq);
    this.#outcome.count('windows');
    if (!open) {
      fail('closes, and is not open');
      return;
    }
    this.#open = this.#open.filter((other) => other !== open);
    const { owner, trigger, arrived } = open;
    const missing = WINDOW.expects.filter((name) => !arrived.some(({ source }) => source === name));
    if (seqsOf(result.arrived) !== seqsOf(arrived))
      fail(`has [${seqsOf(result.arrived)}], and not [${seqsOf(arrived)}]`);
    if (result.missing.join() !== missing.join()) fail(`misses [${result.missing}], and not [${missing}]`);
    if (time < trigger.time + WINDOW.ms && !(owner.part.closeEarly && missing.length === 0)) fail('closes too soon');
    for (const event of [...result.late, ...Object.values(result.latest)])
      this.#log.shown(event, `a window of "${to}"`);
  }
}
