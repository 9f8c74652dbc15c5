import { deepStrictEqual, strictEqual } from 'node:assert';

export const SUBSCRIBERS = 100;

/** What a subscriber knows of the ticks that it has had. They are numbered from 1. */
export interface Tally {
  count: number;
  sum: number;
  misplaced: number;
}

export const NO_TICKS: Tally = { count: 0, sum: 0, misplaced: 0 };

/** The work of one delivery. `fan_out.ex` does the same. */
export function add({ count, sum, misplaced }: Tally, n: number): Tally {
  return { count: count + 1, sum: sum + n, misplaced: n === count + 1 ? misplaced : misplaced + 1 };
}

/** Throws unless every subscriber has had the ticks from 1 to `last`, once each and in order. */
export function checkTallies(tallies: readonly Tally[], last: number): void {
  strictEqual(tallies.length, SUBSCRIBERS, `${tallies.length} of ${SUBSCRIBERS} subscribers confirmed.`);
  const expected: Tally = { count: last, sum: (last * (last + 1)) / 2, misplaced: 0 };
  tallies.forEach((tally, index) => {
    const message = `Subscriber ${index} has ${JSON.stringify(tally)}, not ${JSON.stringify(expected)}.`;
    deepStrictEqual(tally, expected, message);
  });
}
