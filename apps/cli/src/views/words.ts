// How views write numbers, times, statuses and commands.
import { type Line, type Span, type Tone, toned } from '../terminal/line.js';
import { shorten } from '../terminal/table.js';

/** What a view knows beside its data. */
export interface Setting {
  width: number;
  now: number;
  /** What a command needs in order to reach this team. */
  flags: string[];
}

/** Not `toLocaleString`, whose first use takes a good part of a command's time. */
export const grouped = (count: number) => `${Math.round(count)}`.replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

export const dollars = (usd: number) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`;
  return seconds < 48 * 3600 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

export const ago = (time: number, { now }: Setting) => `${span(now - time)} ago`;

/** Local time, with the date unless that is today's. */
export function clock(time: number, { now }: Setting): string {
  const local = (at: number) => new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString();
  const [day, hour] = [local(time).slice(0, 10), local(time).slice(11, 19)];
  return local(now).startsWith(day) ? hour : `${day} ${hour}`;
}

const TONES: Record<string, Tone> = {
  running: 'green',
  done: 'green',
  met: 'green',
  made: 'green',
  claimed: 'cyan',
  review: 'cyan',
  starting: 'yellow',
  restarting: 'yellow',
  draining: 'yellow',
  up: 'green',
  paused: 'yellow',
  stopped: 'yellow',
  blocked: 'yellow',
  open: 'yellow',
  failed: 'red',
  waiting: 'dim',
  cancelled: 'dim',
  withdrawn: 'dim',
};

export const statusOf = (status: string): Span => toned(TONES[status], status);

/** An agent that runs again keeps the reason for its last crash, until it has made a step. */
export const reasonOf = (status: string, reason = '') =>
  shorten(reason && status === 'running' ? `last crash: ${reason}` : reason);

export const joined = (parts: (string | false | 0 | null | undefined)[], by = ', ') => parts.filter(Boolean).join(by);

/** How many there are of each status: "3 running, 1 failed". */
export function tally(items: readonly { status: string }[]): string {
  const counts = new Map<string, number>();
  for (const { status } of items) counts.set(status, (counts.get(status) ?? 0) + 1);
  return joined([...counts].map(([status, count]) => `${grouped(count)} ${status}`));
}

/** Any JSON in one short line. */
export const brief = (data: unknown) => shorten(JSON.stringify(data) ?? '').replace(/^(\{\}|null)$/, '');

/** Any JSON in full. A string is shown as the text that it is. */
export const inFull = (data: unknown) => (typeof data === 'string' ? data : JSON.stringify(data, null, 2));

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/**
 * A command to paste, which is therefore never cut or wrapped. Agents choose ids and options, so each word is quoted,
 * and none can pass for a flag.
 */
export function toRun({ flags }: Setting, name: string, words: string[] = [], options: string[] = []): Line {
  const dashed = words.some((word) => word.startsWith('-'));
  const all = dashed ? [...options, ...flags, '--', ...words] : [...words, ...options, ...flags];
  return toned('cyan', ['$ troupe', name, ...all.map(quoted)].join(' '));
}
