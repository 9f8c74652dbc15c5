// When a server that has ended may be started again.
import { backoffMs } from '@troupe/core';

const BACKOFF = { initialMs: 250, maxMs: 30_000 };
/** A life this long was no part of a crash loop. */
const STABLE_MS = 60_000;
const MAX_WAIT_MS = 2000;

export interface Restart {
  /** How often it has ended since it last answered a call or lived long. */
  streak: number;
  dueAt: number;
}

export interface Life {
  /** Absent if it never got as far as being ready. */
  readyAt?: number;
  answered: boolean;
}

export function restartAfter(previous: Restart, { readyAt, answered }: Life, now: number): Restart {
  const streak = answered || now - (readyAt ?? now) >= STABLE_MS ? 1 : previous.streak + 1;
  return { streak, dueAt: now + backoffMs(BACKOFF, streak) };
}

/** A caller sits out a short backoff. A long one fails it at once, so that a broken server slows no turn. */
export const isWorthWaiting = (waitMs: number, timeoutMs: number): boolean =>
  waitMs <= Math.min(MAX_WAIT_MS, timeoutMs / 2);
