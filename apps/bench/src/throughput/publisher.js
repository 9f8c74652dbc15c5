// @ts-check

/** @import { Team } from 'troupe' */

/** The last ask waits behind every tick, and the benchmark keeps the deadline of the whole trial. */
const PATIENCE = { timeoutMs: 3_600_000 };

/**
 * Posts each number from `first` to `last`, and awaits them `chunk` at a time.
 * @param {number} first
 * @param {number} last
 * @param {(n: number) => Promise<unknown>} post
 */
export async function postEach(first, last, post, chunk = 1000) {
  for (let from = first; from <= last; from += chunk) {
    const length = Math.min(chunk, last - from + 1);
    await Promise.all(Array.from({ length }, (_, offset) => post(from + offset)));
  }
}

/** @type {(team: Team, names: string[]) => Promise<import('./tally.js').Tally[]>} */
export const talliesOf = (team, names) => Promise.all(names.map((name) => team.ask(name, 'tally.asked', {}, PATIENCE)));

/** @type {(count: number) => string[]} */
export const namesFor = (count) => Array.from({ length: count }, (_, index) => `agent-${index}`);
