import { setTimeout as sleep } from 'node:timers/promises';
import type { Team, TroupeEvent } from 'troupe';

const PATIENCE_MS = 60_000;

/** Who checked the orders that were paid since the first analyst joined. */
export interface Tally {
  due: number;
  byPackage: number;
  byProvider: number;
  /** Paid before the swap and checked after it. */
  handedOver: number;
  missed: number;
  twice: number;
}

/** The team's events so far. Their `seq` tells which analyst had the name at the time. */
export class History {
  readonly #events: TroupeEvent[] = [];

  constructor(team: Team) {
    for (const pattern of ['*', 'troupe.agent.*']) team.subscribe(pattern, (event) => this.#events.push(event));
  }

  of(type: string, after = 0): TroupeEvent[] {
    return this.#events.filter((event) => event.type === type && event.seq > after);
  }

  /** Resolves once `count` more events of the type have come. */
  async next(count: number, type: string, signal: AbortSignal): Promise<void> {
    const wanted = this.of(type).length + count;
    for (const deadline = Date.now() + PATIENCE_MS; this.of(type).length < wanted; ) {
      if (Date.now() > deadline) throw new Error(`No "${type}" came within ${PATIENCE_MS / 1000} s.`);
      await sleep(20, undefined, { signal });
    }
  }

  tally(): Tally {
    const [joined = 0, swap = 0] = ['joined', 'replaced'].map((what) => this.of(`troupe.agent.${what}`)[0]?.seq);
    const verdicts = [...this.of('analysis.ordinary'), ...this.of('analysis.finding')];
    const orders = this.of('order.paid', joined).map(({ seq, data }) => ({
      paid: seq,
      checked: verdicts.filter((verdict) => verdict.data.id === data.id).map((verdict) => verdict.seq),
    }));
    const count = (test: (order: (typeof orders)[number]) => boolean) => orders.filter(test).length;
    return {
      due: orders.length,
      byPackage: count(({ checked }) => checked.some((seq) => seq < swap)),
      byProvider: count(({ checked }) => checked.some((seq) => seq > swap)),
      handedOver: count(({ paid, checked }) => paid < swap && checked.some((seq) => seq > swap)),
      missed: count(({ checked }) => checked.length === 0),
      twice: count(({ checked }) => checked.length > 1),
    };
  }
}
