/** The next tick of an `every` timer that was due at `due`. Ticks missed meanwhile are passed over, and it never drifts. */
export function nextTick(due: number, everyMs: number, now: number): number {
  return due + everyMs * (Math.floor(Math.max(0, now - due) / everyMs) + 1);
}
