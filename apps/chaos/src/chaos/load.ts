import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Random } from './deck.js';
import { jobIn, type Sent } from './evidence.js';
import type { Life } from './life.js';
import { type Report, type Trap, trapFile } from './team/protocol.js';

/** The load waits when the team is this many jobs behind, so a slow machine gets the same work, later. */
const MAX_BEHIND = 12;
const HEAVY_EVERY = 4;
/** This often, it acts as if an acknowledgement had been lost. */
const REPEAT_EVERY = 7;
const LIGHT_SITES = ['tally', 'relay', 'timer', 'payer'];

/** A client that sends numbered jobs, and tries each again under its key until it is acknowledged. */
export class Load {
  readonly jobs = new Map<number, Sent>();
  /** Each goes with one of the next jobs. */
  readonly traps: Trap[] = [];
  /** The jobs that are owed an acknowledgement, and whether this life has been sent them. */
  readonly unacknowledged = new Map<number, boolean>();
  readonly #tries = new Map<number, number>();
  readonly #trapFolder: string;
  readonly #random: Random;
  #reached = 0;

  constructor(trapFolder: string, random: Random) {
    this.#trapFolder = trapFolder;
    this.#random = random;
  }

  /** How many traps have yet to strike. */
  get armed(): number {
    return this.traps.length + readdirSync(this.#trapFolder).length;
  }

  add(life: number): void {
    const behind = [...this.#lastJobs()].filter(({ abandoned }) => !abandoned).length;
    if (behind >= MAX_BEHIND) return;
    const n = this.jobs.size + 1;
    const trap = this.traps.shift();
    for (let time = 0; time < (trap?.times ?? 0); time++) writeFileSync(join(this.#trapFolder, trapFile(n, time)), '');
    const heavy = trap ? !LIGHT_SITES.includes(trap.site) : n % HEAVY_EVERY === 0;
    this.jobs.set(n, { n, heavy, trap, life, acks: [] });
    this.unacknowledged.set(n, false);
  }

  send(to: Life): void {
    for (const [n, sent] of this.unacknowledged) {
      if (sent) continue;
      const { heavy, trap } = this.jobs.get(n) as Sent;
      this.unacknowledged.set(n, true);
      this.#tries.set(n, (this.#tries.get(n) ?? 0) + 1);
      to.order({ is: 'job', job: { n, heavy, trap } });
    }
  }

  hear(report: Report): void {
    if (report.is === 'ready') for (const n of this.unacknowledged.keys()) this.unacknowledged.set(n, false);
    else if (report.is === 'ack') this.#acknowledged(report.n, report.seq);
    else if (report.is === 'refused') this.#refused(report.n);
    else if (report.is !== 'event') return;
    else if (report.event.type === 'out.payer') this.#reached = Math.max(this.#reached, report.event.data.n);
    else if (report.event.type === 'troupe.dead-letter') this.#buried(report.event.data);
  }

  *#lastJobs(): Generator<Sent> {
    for (let n = this.#reached + 1; n <= this.jobs.size; n++) yield this.jobs.get(n) as Sent;
  }

  #acknowledged(n: number, seq: number): void {
    const acks = (this.jobs.get(n) as Sent).acks.push(seq);
    if (acks === 1 && n % REPEAT_EVERY === 0) this.unacknowledged.set(n, false);
    else this.unacknowledged.delete(n);
  }

  #refused(n: number): void {
    const job = this.jobs.get(n) as Sent;
    if (job.trap || this.#tries.get(n) !== 1 || this.#random() < 0.5) this.unacknowledged.set(n, false);
    else {
      job.abandoned = true;
      this.unacknowledged.delete(n);
    }
  }

  /** What is left of its trap may now never be reached. */
  #buried({ event }: { event: { data: unknown } }): void {
    const { n = 0, trap } = this.jobs.get(jobIn(event) ?? 0) ?? {};
    for (let time = 0; time < (trap?.times ?? 0); time++) {
      rmSync(join(this.#trapFolder, trapFile(n, time)), { force: true });
    }
  }
}
