import { type Command, InvalidArgumentError } from 'commander';

export const DEFAULT_DIR = '.troupe';

export function dirOf(command: Command): string {
  return command.optsWithGlobals<{ dir: string }>().dir;
}

/** An empty path is most often a variable that was not set, and would mean the current folder. */
export function parseDir(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give the path of a folder.');
  return text;
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
  return (text) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export function amount(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a number such as 20 or 2.50.');
}

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Every length of time on the command line has its unit, since a bare 30 may mean either seconds or milliseconds. */
export function duration(text: string): number {
  const [, count, unit] = /^(\d{1,10}(?:\.\d+)?)(ms|[smhd])$/.exec(text) ?? [];
  if (count) return Math.round(Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  throw new InvalidArgumentError('Give a length of time with its unit, such as 500ms, 30s, 5m, 8h or 3d.');
}

/** For a time that a timer has to count, which overflows in the 25th day. */
export function wait(least = '0s', most = '20d'): (text: string) => number {
  return (text) => {
    const ms = duration(text);
    if (ms >= duration(least) && ms <= duration(most)) return ms;
    throw new InvalidArgumentError(`Give a time from ${least} to ${most}.`);
  };
}

/** For a flag that takes a list with commas, and may be repeated. */
export const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];
