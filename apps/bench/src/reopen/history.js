// @ts-check
import { deepStrictEqual } from 'node:assert';
import { NAMES } from './team.js';

/** @import { Team } from 'troupe' */

/**
 * Sends every agent `each` events, and waits until all are handled. No two events carry the same number, so no two
 * agents end with the same state.
 * @param {Team} team
 * @param {number} each
 * @returns {Promise<void>}
 */
export async function writeHistory(team, each) {
  for (let turn = 0; turn < each; turn++) {
    await Promise.all(NAMES.map((name, index) => team.send(name, 'deposit', { n: turn * NAMES.length + index })));
  }
  await team.idle({ timeoutMs: 3_600_000 });
}

/**
 * Throws unless every agent's state is what `writeHistory` should have left.
 * @param {Team} team
 * @param {number} each
 * @returns {Promise<void>}
 */
export async function checkHistory(team, each) {
  const states = await Promise.all(NAMES.map((name) => team.ask(name, 'balance.asked')));
  states.forEach((state, index) => {
    const last = (each - 1) * NAMES.length + index;
    const expected = { count: each, sum: (each * (index + last)) / 2, last };
    deepStrictEqual(state, expected, `${NAMES[index]} has ${JSON.stringify(state)}, not ${JSON.stringify(expected)}.`);
  });
}
