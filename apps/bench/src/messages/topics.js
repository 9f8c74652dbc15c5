// @ts-check
import { defineAgent } from 'troupe';
import { namesFor, postEach, talliesOf } from '../throughput/publisher.js';
import { add, checkTallies, NO_TICKS } from '../throughput/tally.js';

const NAMES = namesFor(1000);
const TOPICS = NAMES.map((_, index) => `topic.${index}`);

const subscribers = NAMES.map((name, index) =>
  defineAgent(import.meta, {
    name,
    state: NO_TICKS,
    on: {
      [TOPICS[index]]: ({ event, state }) => add(state, event.data.n),
      'tally.asked': ({ state, self }) => self.reply(state),
    },
  }),
);

/** @param {number} agents */
export const children = (agents) => subscribers.slice(0, agents);

/** @type {(team: import('troupe').Team, agents: number) => import('../throughput/stopwatch.js').Work<any>} */
export const work = (team, agents) => ({
  async lap(first, last) {
    for (let n = first; n <= last; n++) await postEach(0, agents - 1, (index) => team.publish(TOPICS[index], { n }));
    return talliesOf(team, NAMES.slice(0, agents));
  },
  check: (tallies, last) => checkTallies(tallies, agents, last),
  perTurn: agents,
});
