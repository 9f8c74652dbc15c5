import {
  callable,
  conform,
  deepFreeze,
  isPattern,
  isRuntimeType,
  matches,
  PATTERN_RULE,
  quote,
  TroupeError,
  type TroupeEvent,
} from '@troupe/core';
import * as z from 'zod';
import { realMs } from './options.js';

interface Waiter {
  pattern: string;
  where?(event: TroupeEvent): unknown;
  /** How many of the events it has looked at. */
  read: number;
  resolve(event: TroupeEvent): void;
  reject(error: unknown): void;
}

const MAX_SHOWN = 15;
const MAX_DATA_CHARS = 240;
/** Of the runtime's own events, those that may say why another never came. */
const TELLING = /^troupe\.(dead-letter|agent\.(crashed|failed)|turn\.ended|budget\.spent|decision\.requested)$/;

const callSchema = z.strictObject({
  pattern: z.string().refine(isPattern, PATTERN_RULE),
  options: z.strictObject({
    where: callable.optional(),
    timeoutMs: realMs.optional(),
  }),
});

/** Every event of a team under test, and who waits for one. */
export class EventLog {
  readonly events: TroupeEvent[] = [];
  readonly #taken = new Set<TroupeEvent>();
  readonly #waiters = new Set<Waiter>();
  readonly #timeoutMs: number;
  readonly #simulated: boolean;
  #closed = false;

  constructor(timeoutMs: number, simulated: boolean) {
    this.#timeoutMs = timeoutMs;
    this.#simulated = simulated;
  }

  add(event: TroupeEvent): void {
    this.events.push(deepFreeze(event));
    // The test's `where` never runs in the middle of a commit.
    if (this.#waiters.size > 0) queueMicrotask(() => this.#serve());
  }

  async waitFor(pattern: string, options: unknown = {}): Promise<TroupeEvent> {
    const about = { code: 'INVALID_OPTIONS', subject: 'The call to waitFor', root: 'waitFor' } as const;
    const { where, timeoutMs = this.#timeoutMs } = conform(callSchema, { pattern, options }, about).options;
    let timer: NodeJS.Timeout | undefined;
    return await new Promise<TroupeEvent>((resolve, reject) => {
      const waiter = { pattern, where, read: 0, resolve, reject };
      timer = setTimeout(() => this.#giveUp(waiter, 'WAIT_TIMEOUT', `within ${timeoutMs} ms`), timeoutMs);
      this.#waiters.add(waiter);
      this.#serve();
      if (this.#closed) this.close();
    }).finally(() => clearTimeout(timer));
  }

  close(): void {
    this.#closed = true;
    for (const waiter of this.#waiters) this.#giveUp(waiter, 'TEAM_CLOSED', 'before the team closed');
  }

  #serve(): void {
    for (const waiter of this.#waiters) {
      try {
        const event = this.#next(waiter);
        if (!event) continue;
        this.#taken.add(event);
        waiter.resolve(event);
      } catch (error) {
        waiter.reject(error);
      }
      this.#waiters.delete(waiter);
    }
  }

  #next(waiter: Waiter): TroupeEvent | undefined {
    const { pattern, where = () => true } = waiter;
    while (waiter.read < this.events.length) {
      const event = this.events[waiter.read++] as TroupeEvent;
      if (matches(pattern, event.type) && !this.#taken.has(event) && where(event)) return event;
    }
    return undefined;
  }

  #giveUp(waiter: Waiter, code: 'WAIT_TIMEOUT' | 'TEAM_CLOSED', when: string): void {
    const { pattern } = waiter;
    const seen = this.events.filter(({ type }) => matches(pattern, type) || !isRuntimeType(type) || TELLING.test(type));
    const lines = seen.slice(-MAX_SHOWN).map((event) => this.#describe(event, pattern));
    if (seen.length > MAX_SHOWN) lines.unshift(`(${seen.length - MAX_SHOWN} earlier ones)`);
    const saw = seen.length === 0 ? 'Nothing was published or sent.' : ['These came:', ...lines].join('\n  ');
    const still = this.#simulated && code === 'WAIT_TIMEOUT' ? ' Time moves only with team.clock.advance.' : '';
    this.#waiters.delete(waiter);
    waiter.reject(new TroupeError(code, `No event that matches ${quote(pattern)} came ${when}.${still} ${saw}`));
  }

  #describe(event: TroupeEvent, pattern: string): string {
    const { seq, type, source, to, data } = event;
    const json = JSON.stringify(data);
    const shown = json.length > MAX_DATA_CHARS ? `${json.slice(0, MAX_DATA_CHARS)}…` : json;
    const why = this.#taken.has(event) ? ' (an earlier waitFor took it)' : ' (`where` turned it down)';
    return `${seq} ${type} from ${source}${to ? ` to ${to}` : ''} ${shown}${matches(pattern, type) ? why : ''}`;
  }
}
