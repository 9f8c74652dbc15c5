// @ts-check
import { strictEqual } from 'node:assert';
import { defineAgent, defineTeam } from 'troupe';
import { postEach } from '../throughput/publisher.js';

/** @import { Team } from 'troupe' */

const AT_ONCE = 10_000;

const member = defineAgent(import.meta, {
  name: 'member',
  on: { 'number.asked': ({ self }) => self.reply(self.input) },
});

export default defineTeam({ name: 'crowd', children: [] });

/** @type {(team: Team, first: number, last: number) => Promise<void>} */
export const spawnEach = (team, first, last) =>
  postEach(first, last, (n) => team.spawn(member, { name: `agent-${n}`, input: n }), AT_ONCE);

/**
 * Throws unless all are running, and every hundredth answers with its own number.
 * @param {Team} team
 * @param {number} count
 */
export async function checkCrowd(team, count) {
  strictEqual((await team.agents()).filter(({ status }) => status === 'running').length, count);
  const numbers = Array.from({ length: Math.ceil(count / 100) }, (_, index) => index * 100 + 1);
  await Promise.all(numbers.map(async (n) => strictEqual(await team.ask(`agent-${n}`, 'number.asked'), n)));
}
