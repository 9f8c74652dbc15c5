export type Cancel = () => void;

/** The time of a team: of its events, timers, windows and asks. */
export interface Clock {
  now(): number;
  /** Calls `ring` once the clock reads `due`, and never within this call. */
  alarm(due: number, ring: () => void): Cancel;
}
