import type { Budget } from '@troupe/core';

export interface Spent {
  tokens: number;
  turns: number;
  usd: number;
}

type Period = NonNullable<Budget['per']> | 'ever';

/** It counts for every kind of period at once, so that a budget can be changed to another kind. */
export type Tally = Partial<Record<Period, Spent & { since: number }>>;

export const NOTHING: Spent = { tokens: 0, turns: 0, usd: 0 };

const PERIODS = ['hour', 'day', 'month', 'ever'] as const;
const LENGTH_MS = { hour: 3_600_000, day: 86_400_000 };

/** The start of the period that holds `now`, or of one `ahead` of that. */
function startOf(period: Period, now: number, ahead = 0): number {
  if (period === 'ever') return 0;
  if (period !== 'month') return (Math.floor(now / LENGTH_MS[period]) + ahead) * LENGTH_MS[period];
  const date = new Date(now);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + ahead);
}

export const renewalOf = ({ per }: Budget, now: number): number | undefined => per && startOf(per, now, 1);

export const plus = (one: Spent, other: Spent, sign = 1): Spent => ({
  tokens: one.tokens + sign * other.tokens,
  turns: one.turns + sign * other.turns,
  usd: one.usd + sign * other.usd,
});

/** A clock that was set back renews nothing. */
export function spentIn(tally: Tally, period: Period | undefined, now: number): Spent {
  const counted = tally[period ?? 'ever'];
  return counted && counted.since >= startOf(period ?? 'ever', now) ? plus(counted, NOTHING) : NOTHING;
}

export function charged(tally: Tally, cost: Spent, now: number): Tally {
  const after = (period: Period) => ({
    ...plus(spentIn(tally, period, now), cost),
    since: Math.max(startOf(period, now), tally[period]?.since ?? 0),
  });
  return Object.fromEntries(PERIODS.map((period) => [period, after(period)]));
}

/** The amount that keeps a request from being made. A turn that has begun needs no more `turns`. */
export function reached(budget: Budget, spent: Spent, beginsTurn: boolean): keyof Spent | undefined {
  const amounts = beginsTurn ? (['tokens', 'usd', 'turns'] as const) : (['tokens', 'usd'] as const);
  return amounts.find((amount) => spent[amount] >= (budget[amount] ?? Number.POSITIVE_INFINITY));
}
