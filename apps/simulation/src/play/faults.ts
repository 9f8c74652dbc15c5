import { RetryLater, type TroupeEvent } from '@troupe/core';
import type { Outcome } from '../outcome.js';
import type { Referee } from '../referee/referee.js';
import { freezeOwner } from '../seams/host-thread.js';
import { disk } from '../world/disk.js';
import type { Thread } from '../world/thread.js';
import { world } from '../world/world.js';
import { BLOWS, type Blow, cueOf } from './script.js';

const MISHAPS = ['crash', 'lose thread', 'stall thread', 'stall hub', 'fill disk'] as const;

/** What goes wrong. Each seed has only some kinds, so that one kind does not always hide what another would show. */
export class Faults {
  /** Once it is set, only a poisoned event still does harm. */
  calm = false;
  readonly blows = BLOWS.filter(() => world.random.chance(0.5));
  readonly #mishaps = MISHAPS.filter(() => world.random.chance(0.5));
  readonly #perStep = this.blows.length > 0 ? world.random.pick([0, 0.02, 0.08]) : 0;
  readonly #perCommit = world.random.pick([0, 0, 0.005, 0.02]);
  readonly #outcome: Outcome;
  readonly #referee: Referee;
  readonly #crash: () => void;

  constructor(outcome: Outcome, referee: Referee, crash: () => void) {
    this.#outcome = outcome;
    this.#referee = referee;
    this.#crash = crash;
  }

  mayStrike(agent: string, event: TroupeEvent): void {
    const { poison } = cueOf(event);
    if (poison?.victim === agent) this.#strike(poison.blow, agent, event.seq);
    else if (!this.calm && world.random.chance(this.#perStep)) {
      this.#strike(world.random.pick(this.blows), agent, event.seq);
    }
  }

  mayCrash(when: 'before' | 'after'): void {
    if (this.calm || !world.random.chance(this.#perCommit)) return;
    this.#note(`crash just ${when} a commit`);
    this.#crash();
  }

  /** Something that comes from outside, at any moment. */
  befall(main: Thread): void {
    const { random } = world;
    if (this.#mishaps.length === 0 || !main.alive) return;
    const mishap = random.pick(this.#mishaps);
    const worker = random.pick(main.workers.filter(({ alive }) => alive)) as Thread | undefined;
    if (mishap.endsWith('thread') && !worker) return;
    const ms = random.pick([5, 60, 400]);
    this.#note(mishap, mishap.endsWith('thread') ? ` ${worker?.id}` : '');
    if (mishap === 'crash') this.#crash();
    else if (mishap === 'fill disk') disk.fullUntil = world.now + ms;
    else if (mishap === 'lose thread') world.exit(worker as Thread);
    else world.stall(mishap === 'stall hub' ? main : (worker as Thread), ms);
  }

  #strike(blow: Blow, agent: string, seq: number): void {
    this.#note(`${blow} in a step`, ` of ${agent}, on #${seq}`);
    this.#referee.blame.struck(agent, seq);
    if (blow === 'throw') throw new Error('A simulated fault.');
    if (blow === 'retry later') throw new RetryLater('A simulated outage.');
    freezeOwner();
    if (blow === 'exit') world.exit(world.thread);
    // A thread in an endless loop takes no task, and nothing tells the hub.
    else if (blow === 'spin') world.thread.end();
    else this.#crash();
  }

  #note(fault: string, detail = ''): void {
    this.#outcome.count(`fault: ${fault}`);
    this.#outcome.trace?.(`FAULT ${fault}${detail}`);
  }
}
