import { burstsOf, joined, NEAR_BUCKETS, type Span, watched } from './bursts.js';
import type { Level } from './level.js';
import { logOf } from './parts.js';
import { isSuspect, type Known, type Signal, signalsOf, weightOf } from './signals.js';
import { countOf, type FileSummary, type Kind, type Sighting, type Survey } from './survey.js';
import { SLOT_MS } from './tally.js';

/** A burst, or new error patterns with no burst, together with what led up to it. */
export interface Incident {
  /** 1 is the weightiest. */
  rank: number;
  burst: boolean;
  from: number;
  to: number;
  errors: number;
  warnings: number;
  patterns: number;
  /** The weightiest patterns, and the earliest that are suspect. */
  signals: Signal[];
  /** How the review of its hypothesis ended. */
  verdict?: 'stands' | 'dropped';
}

export interface Timeline {
  files: FileSummary[];
  from: number;
  to: number;
  errors: number;
  warnings: number;
  /** In order of time. */
  incidents: Incident[];
  /** How many lesser ones were left out. */
  omitted: number;
  /** The weightiest patterns outside those incidents: trouble that is steady, or too slow to be a burst. */
  background: (Sighting & Pick<Kind, 'level' | 'pattern'> & { until: number })[];
}

const MINUTE = 60_000;
const SHORT_LOG_MS = 30 * MINUTE;
const MAX_INCIDENTS = 12;
const MAX_SIGNALS = { weighty: 6, early: 3 };
const MAX_BACKGROUND = 5;
/** A pattern is new if the log was without it for this many of its usual intervals. */
const INTERVALS_WITHOUT = 5;

const total = (all: readonly { level: Level; count: number }[], level: Level): number =>
  countOf(all.filter((each) => each.level === level));

/** Each log is held to its own usual level, and its errors again apart, so that noise hides nothing. */
function findBursts(kinds: readonly Kind[], width: number, bucketsOf: ReadonlyMap<string, number>): Span[] {
  const series = new Map([...bucketsOf.keys()].map((log) => [log, [new Map<number, number>(), new Map()]]));
  for (const { level, sightings } of kinds) {
    for (const { time, file, count } of level === 'change' ? [] : sightings) {
      const bucket = Math.floor(time / width);
      for (const counts of series.get(logOf(file))?.slice(0, level === 'error' ? 2 : 1) ?? []) {
        counts.set(bucket, (counts.get(bucket) ?? 0) + count);
      }
    }
  }
  return joined([...series].flatMap(([log, both]) => both.flatMap((each) => burstsOf(each, bucketsOf.get(log) ?? 0))));
}

function newAt({ sightings }: Kind, activity: Survey['activity']): number | undefined {
  const [first, last] = [sightings[0], sightings.at(-1)];
  const times = first && activity.get(logOf(first.file));
  if (!first || !last || !times) return undefined;
  const [start = 0, end = 0] = [times[0], times.at(-1)];
  const interval = (last.time - first.time) / Math.max(1, countOf(sightings) - 1);
  const warmUp = Math.max(SLOT_MS, Math.min(10 * MINUTE, (end - start) / 10));
  const without = first.time - start;
  // One that came thick and fast is new however seldom it returns.
  const early = countOf(sightings.filter(({ time }) => time < first.time + without / INTERVALS_WITHOUT));
  return without >= warmUp && (without >= INTERVALS_WITHOUT * interval || early >= 5) ? first.time : undefined;
}

function incidentOf(kinds: readonly Known[], { first, last }: Span, width: number) {
  const to = (last + 1) * width;
  const leadUp = signalsOf(kinds, (first - NEAR_BUCKETS) * width, to).filter(isSuspect);
  const began = leadUp.reduce((time, signal) => Math.min(time, signal.first.time), first * width);
  const from = Math.floor(began / width) * width;
  const all = signalsOf(kinds, from, to);
  const early = all.filter(isSuspect).sort((one, other) => one.first.time - other.first.time);
  const change = early.filter(({ level }) => level === 'change').slice(0, 1);
  const signals = [...new Set([...all.slice(0, MAX_SIGNALS.weighty), ...early.slice(0, MAX_SIGNALS.early), ...change])];
  return { from, to, errors: total(all, 'error'), warnings: total(all, 'warning'), patterns: all.length, signals };
}

function backgroundOf(kinds: readonly Kind[], incidents: readonly Incident[]): Timeline['background'] {
  const all = kinds.flatMap(({ level, pattern, sightings }) => {
    const outside = sightings.filter(({ time }) => !incidents.some(({ from, to }) => time >= from && time < to));
    const [first, last] = [outside[0], outside.at(-1)];
    if (level === 'change' || !first || !last) return [];
    return { ...first, level, pattern, count: countOf(outside), until: last.time };
  });
  const weight = (each: (typeof all)[number]): number => weightOf({ ...each, usual: 0 });
  return all.sort((one, other) => weight(other) - weight(one)).slice(0, MAX_BACKGROUND);
}

export function timelineOf({ files, kinds, activity }: Survey): Timeline {
  const logs = [...activity.values()];
  const from = logs.reduce((least, times) => Math.min(least, times[0] ?? least), logs[0]?.[0] ?? 0);
  const to = logs.reduce((most, times) => Math.max(most, times.at(-1) ?? most), from) + SLOT_MS;
  const width = to - from < SHORT_LOG_MS ? SLOT_MS : MINUTE;
  const bucket = (time: number): number => Math.floor(time / width);
  const bucketsOf = new Map([...activity].map(([log, times]) => [log, watched(new Set(times.map(bucket)))]));

  const bursts = findBursts(kinds, width, bucketsOf);
  const bucketsIn = ({ first, last }: Span): number[] =>
    Array.from({ length: last - first + 1 }, (_, at) => first + at);
  const inBurst = new Set(bursts.flatMap(bucketsIn));
  const calmOf = ({ sightings }: Kind): number => countOf(sightings.filter(({ time }) => !inBurst.has(bucket(time))));
  const known = kinds.map((kind): Known => {
    const buckets = bucketsOf.get(logOf(kind.sightings[0]?.file ?? '')) ?? 1;
    const calmMs = Math.max(buckets - inBurst.size, buckets / 2) * width;
    return { ...kind, usualPerMs: calmOf(kind) / calmMs, newAt: newAt(kind, activity) };
  });

  // A new pattern lasts for as long as it keeps coming.
  const debuts = known.flatMap(({ level, newAt, sightings }) => {
    if (level !== 'error' || newAt === undefined) return [];
    return joined(sightings.map(({ time }) => ({ first: bucket(time), last: bucket(time) }))).slice(0, 1);
  });
  const spans = joined([...bursts, ...debuts]).map((span) => ({ ...span, weight: 0 }));
  const spanAt = new Map(spans.flatMap((span) => bucketsIn(span).map((each) => [each, span] as const)));
  for (const { level, sightings } of kinds) {
    for (const { time, count } of sightings) {
      const span = spanAt.get(bucket(time));
      if (span) span.weight += weightOf({ level, count, usual: 0 });
    }
  }
  const incidents = spans
    .toSorted((one, other) => other.weight - one.weight)
    .slice(0, MAX_INCIDENTS)
    .map((span, at) => ({
      rank: at + 1,
      burst: bucketsIn(span).some((each) => inBurst.has(each)),
      ...incidentOf(known, span, width),
    }))
    .sort((one, other) => one.from - other.from);

  const counted = known.map((kind) => ({ ...kind, count: countOf(kind.sightings) }));
  const background = backgroundOf(kinds, incidents);
  const [errors, warnings] = [total(counted, 'error'), total(counted, 'warning')];
  return { files, from, to, errors, warnings, incidents, omitted: spans.length - incidents.length, background };
}
