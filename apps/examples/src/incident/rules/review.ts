import { type Entry, textOf } from './entry.js';
import type { Citation, Hypothesis } from './hypothesis.js';
import { fits } from './pattern.js';
import { isRoutine } from './signals.js';
import type { Incident } from './timeline.js';
import { dateAndTime } from './timestamp.js';

export const MAX_CITATIONS = 10;
const MIN_QUOTE_CHARS = 8;
const LEAD_UP_MS = 60 * 60_000;

export const placeOf = ({ file, line }: Pick<Citation, 'file' | 'line'>): string => `${file}:${line}`;

export const citationsOf = ({ cause, effects }: Hypothesis): Citation[] => (cause ? [cause, ...effects] : [...effects]);

function faultOfQuote({ quote }: Citation, entry: Entry): string | undefined {
  const [said, text] = [quote.replace(/\s+/g, ' ').trim(), textOf(entry).trim()];
  if (!text.includes(said)) return `does not say "${said.slice(0, 200)}". It says "${text}"`;
  return said.length < Math.min(MIN_QUOTE_CHARS, text.length) ? 'is quoted too briefly to show anything' : undefined;
}

function faultOfEffect({ time, level }: Entry, { from, to }: Incident): string | undefined {
  if (time < from || time >= to) return `is from ${dateAndTime(time)}, outside the incident`;
  return level === 'error' || level === 'warning' ? undefined : 'is neither a warning nor an error';
}

function faultOfCause(cause: Entry, effects: readonly Entry[], { from, signals }: Incident): string | undefined {
  const when = `is from ${dateAndTime(cause.time)}`;
  if (effects.some(({ time }) => time < cause.time)) return `${when}, after what it is said to have caused`;
  if (cause.time < from - LEAD_UP_MS) return `${when}, over an hour before the incident`;
  const signal = signals.find(({ level, pattern }) => level === cause.level && fits(textOf(cause), pattern));
  if (!signal || !isRoutine(signal)) return undefined;
  return `is routine: ${signal.count} such lines here, and ${signal.usual} in as long a time without trouble`;
}

/** What is wrong with a hypothesis, given the entries that are really at the places that it cites. */
export function faultsOf(hypothesis: Hypothesis, incident: Incident, entries: ReadonlyMap<string, Entry>): string[] {
  const { cause, effects } = hypothesis;
  const citations = citationsOf(hypothesis);
  if (effects.length === 0) return ['It cites no line that shows the trouble.'];
  if (citations.length > MAX_CITATIONS) return [`It cites more than ${MAX_CITATIONS} lines.`];
  if (cause && effects.some((effect) => placeOf(effect) === placeOf(cause))) {
    return [`${placeOf(cause)} is cited as its own cause.`];
  }
  const shown = effects.flatMap((effect) => entries.get(placeOf(effect)) ?? []);
  return citations.flatMap((citation) => {
    const entry = entries.get(placeOf(citation));
    if (!entry) return `${placeOf(citation).slice(0, 500)} is not the first line of an entry in these logs.`;
    const fault =
      faultOfQuote(citation, entry) ??
      (citation === cause ? faultOfCause(entry, shown, incident) : faultOfEffect(entry, incident));
    return fault ? `${placeOf(citation)} ${fault}.` : [];
  });
}
