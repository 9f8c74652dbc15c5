/** Buckets of time, by number. Both ends are included. */
export interface Span {
  first: number;
  last: number;
}

/** Trouble that pauses for no more buckets than this is one incident. */
export const NEAR_BUCKETS = 10;
/** A longer silence is a gap in the log, and says nothing about what is usual. */
const MAX_QUIET_BUCKETS = 30;
const MIN_IN_BUCKET = 5;
const MIN_IN_BURST = 10;
export const TIMES_USUAL = 3;

const ascending = (one: number, other: number): number => one - other;

/** How many buckets a log has watched, given those in which it wrote. */
export function watched(active: Iterable<number>): number {
  const sorted = [...active].sort(ascending);
  return sorted.reduce(
    (sum, bucket, at) => sum + Math.min(MAX_QUIET_BUCKETS, bucket - (sorted[at - 1] ?? bucket - 1)),
    0,
  );
}

export function joined(spans: readonly Span[]): Span[] {
  const all: Span[] = [];
  for (const { first, last } of spans.toSorted((one, other) => one.first - other.first)) {
    const open = all.at(-1);
    if (open && first - open.last <= NEAR_BUCKETS) open.last = Math.max(open.last, last);
    else all.push({ first, last });
  }
  return all;
}

/** Where the counts are far above their median, which a burst does not move as it would a mean. */
export function burstsOf(counts: ReadonlyMap<number, number>, buckets: number): Span[] {
  const median = [...counts.values()].sort(ascending)[Math.floor((buckets - 1) / 2) - (buckets - counts.size)] ?? 0;
  const hot = [...counts].filter(([, count]) => count >= TIMES_USUAL * median + MIN_IN_BUCKET);
  return joined(hot.map(([bucket]) => ({ first: bucket, last: bucket }))).filter(({ first, last }) => {
    let sum = 0;
    for (let bucket = first; bucket <= last; bucket++) sum += (counts.get(bucket) ?? 0) - median;
    return sum >= MIN_IN_BURST;
  });
}
