/** What a log leaves unsaid about its times. */
export interface Calendar {
  /** The offset from UTC of a time that names none, such as `+02:00`. */
  offset: string;
  /** A date with no year is the latest such date up to this moment. */
  notAfter: number;
}

export interface Stamp {
  time: number;
  lacks: 'nothing' | 'zone' | 'year';
  /** What stands on each side of it. */
  before: string;
  after: string;
}

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const MONTH = `(?<month>${MONTHS.join('|')})`;
const CLOCK = String.raw`(?<clock>\d\d?:\d\d:\d\d)(?:[.,](?<fraction>\d{1,9}))?(?: ?(?<half>[AP]M|[ap]m)(?=[\s\]]|$))?`;
const ZONE = String.raw`(?: ?(?<zone>Z\b|UTC\b|GMT\b|[+-](?:[01]\d)(?::?[0-5]\d)?\b))?`;
const HEAD_CHARS = 160;

const FORMS = [
  // ISO 8601, log4j, Python, Go, nginx's error log
  String.raw`\b(?<year>\d{4})[-/](?<month>\d\d)[-/](?<day>\d\d)[T ]${CLOCK}${ZONE}`,
  // Access logs, Tomcat, Redis
  String.raw`\b(?<day>\d\d)[-/ ]${MONTH}[-/ ](?<year>\d{4})[: ]${CLOCK}${ZONE}`,
  // syslog, Apache's error log
  String.raw`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?${MONTH} {1,2}(?<day>\d\d?) ${CLOCK}(?: (?<year>(?:19|20)\d\d)\b)?`,
  // Kubernetes
  String.raw`(?<=^[IWEF])(?<month>\d\d)(?<day>\d\d) ${CLOCK}`,
].map((source) => new RegExp(source));

const two = (digits: string | number): string => String(digits).padStart(2, '0');

function offsetOf(zone: string): string {
  if (/^[A-Z]/.test(zone)) return 'Z';
  return `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}`;
}

function inTwentyFour(clock: string, half: string | undefined): string {
  const hour = Number(clock.slice(0, 2));
  if (!half || hour > 12) return clock;
  return two((hour % 12) + (/^p/i.test(half) ? 12 : 0)) + clock.slice(2);
}

function timeOf(parts: Record<string, string | undefined>, { offset, notAfter }: Calendar): number {
  const { year, month = '', day = '', clock = '', fraction = '', half, zone } = parts;
  const date = `${two(MONTHS.indexOf(month) + 1 || month)}-${two(day)}`;
  const rest = `${inTwentyFour(clock.padStart(8, '0'), half)}.${fraction.padEnd(3, '0').slice(0, 3)}${zone ? offsetOf(zone) : offset}`;
  const inYear = (each: string | number): number => Date.parse(`${each}-${date}T${rest}`);
  if (year) return inYear(year);
  const latest = new Date(notAfter).getUTCFullYear();
  const time = inYear(latest);
  return time <= notAfter ? time : inYear(latest - 1);
}

/** The first timestamp near the start of the text. A date whose order is uncertain, such as 01/02/2024, is none. */
export function findStamp(text: string, calendar: Calendar): Stamp | undefined {
  const head = text.slice(0, HEAD_CHARS);
  let first: RegExpExecArray | undefined;
  for (const form of FORMS) {
    const match = form.exec(head);
    if (match && match.index < (first?.index ?? HEAD_CHARS)) first = match;
    if (first && first.index <= 1) break;
  }
  if (!first?.groups) return undefined;
  const { groups, index } = first;
  const time = timeOf(groups, calendar);
  if (Number.isNaN(time)) return undefined;
  const lacks = !groups.year ? 'year' : groups.zone ? 'nothing' : 'zone';
  return { time, lacks, before: text.slice(0, index), after: text.slice(index + first[0].length) };
}

/** Reads seconds, milliseconds, microseconds or nanoseconds since 1970, which differ enough to be told apart. */
export function fromEpoch(value: number): number | undefined {
  const time = [value * 1e3, value, value / 1e3, value / 1e6].find((each) => each >= 1e11 && each < 1e13);
  return time && Math.round(time);
}

export const dateAndTime = (time: number): string => new Date(time).toISOString().slice(0, 19).replace('T', ' ');
export const timeOfDay = (time: number): string => dateAndTime(time).slice(11);
