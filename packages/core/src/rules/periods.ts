// Amounts that are counted by the hour, the day and the month, in UTC.

export type Period = 'hour' | 'day' | 'month' | 'ever';

type Amounts<Unit extends string> = Record<Unit, number>;

/** It counts for every kind of period at once, so that a limit can be changed to another kind. */
export type Tally<Unit extends string> = Partial<Record<Period, Amounts<Unit> & { since: number }>>;

const PERIODS = ['hour', 'day', 'month', 'ever'] as const;
const LENGTH_MS = { hour: 3_600_000, day: 86_400_000 };

/** The start of the period that holds `now`, or of one `ahead` of that. */
export function startOf(period: Period, now: number, ahead = 0): number {
  if (period === 'ever') return 0;
  if (period !== 'month') return (Math.floor(now / LENGTH_MS[period]) + ahead) * LENGTH_MS[period];
  const date = new Date(now);
  return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + ahead);
}

export const renewalOf = ({ per }: { per?: Exclude<Period, 'ever'> }, now: number): number | undefined =>
  per && startOf(per, now, 1);

/** The arithmetic for amounts that have the units of `nothing`. */
export function tallies<Unit extends string>(nothing: Amounts<Unit>) {
  const units = Object.keys(nothing) as Unit[];
  const plus = (one: Amounts<Unit>, other: Amounts<Unit>, sign = 1) =>
    Object.fromEntries(units.map((unit) => [unit, one[unit] + sign * other[unit]])) as Amounts<Unit>;

  /** A clock that was set back renews nothing. */
  function spentIn(tally: Tally<Unit>, period: Period | undefined, now: number): Amounts<Unit> {
    const counted = tally[period ?? 'ever'];
    return counted && counted.since >= startOf(period ?? 'ever', now) ? plus(counted, nothing) : nothing;
  }

  function charged(tally: Tally<Unit>, cost: Amounts<Unit>, now: number): Tally<Unit> {
    const after = (period: Period) => ({
      ...plus(spentIn(tally, period, now), cost),
      since: Math.max(startOf(period, now), tally[period]?.since ?? 0),
    });
    return Object.fromEntries(PERIODS.map((period) => [period, after(period)]));
  }

  return { plus, spentIn, charged };
}
