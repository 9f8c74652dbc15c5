// @ts-check
import { deepStrictEqual, strictEqual } from 'node:assert';

/**
 * What a subscriber knows of the ticks that it has had. They are numbered from 1.
 * @typedef {{ count: number, sum: number, misplaced: number }} Tally
 */

/** @type {Tally} */
export const NO_TICKS = { count: 0, sum: 0, misplaced: 0 };

/**
 * The work of one delivery. `beam/tally.ex` does the same.
 * @param {Tally} tally
 * @param {number} n
 * @returns {Tally}
 */
export function add({ count, sum, misplaced }, n) {
  return { count: count + 1, sum: sum + n, misplaced: n === count + 1 ? misplaced : misplaced + 1 };
}

/**
 * Throws unless every subscriber has had the ticks from 1 to `last`, once each and in order.
 * @param {readonly Tally[]} tallies
 * @param {number} subscribers
 * @param {number} last
 */
export function checkTallies(tallies, subscribers, last) {
  strictEqual(tallies.length, subscribers, `${tallies.length} of ${subscribers} subscribers confirmed.`);
  const expected = { count: last, sum: (last * (last + 1)) / 2, misplaced: 0 };
  tallies.forEach((tally, index) => {
    const message = `Subscriber ${index} has ${JSON.stringify(tally)}, not ${JSON.stringify(expected)}.`;
    deepStrictEqual(tally, expected, message);
  });
}
