// @ts-check
import { handlerAgent } from '../throughput/handler-agent.js';
import { postEach, talliesOf } from '../throughput/publisher.js';
import { checkTallies } from '../throughput/tally.js';

export const children = () => [handlerAgent];

/** @type {(team: import('troupe').Team, agents: number) => import('../throughput/stopwatch.js').Work<any>} */
export const work = (team) => ({
  async lap(first, last) {
    await postEach(first, last, (n) => team.send('handler', 'tick', { n }));
    return talliesOf(team, ['handler']);
  },
  check: (tallies, last) => checkTallies(tallies, 1, last),
  perTurn: 1,
});
