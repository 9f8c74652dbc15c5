// @ts-check
import { handlerAgent } from '../throughput/handler-agent.js';
import { postEach, talliesOf } from '../throughput/publisher.js';
import { checkTallies } from '../throughput/tally.js';

export const children = () => [handlerAgent];

/** @type {(team: import('troupe').Team, agents: number) => import('../throughput/stopwatch.js').Work<any>} */
export const work = (team) => ({
  async lap(first, last) {
    await team.pause('handler');
    await postEach(first, last, (n) => team.publish('tick', { n }));
    await team.resume('handler');
    return talliesOf(team, ['handler']);
  },
  check: (tallies, last) => checkTallies(tallies, 1, last),
  perTurn: 1,
});
