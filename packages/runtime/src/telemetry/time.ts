/** Milliseconds on a clock that all the threads of the process share, and that is never set. */
export function monotonicMs(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1e3 + nanoseconds / 1e6;
}

/** `Date.now` counts in whole milliseconds, so a smaller difference says nothing. */
const TOLERANCE_MS = 2;

let offset = 0;

/** What to add to `monotonicMs` for the time of day. It changes only when the two clocks have drifted apart. */
export function epochOffset(): number {
  const before = monotonicMs();
  const wall = Date.now();
  const after = monotonicMs();
  if (wall < before + offset - TOLERANCE_MS || wall > after + offset + TOLERANCE_MS) offset = wall - after + 0.5;
  return offset;
}
