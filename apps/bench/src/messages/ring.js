// @ts-check
import { strictEqual } from 'node:assert';
import { defineAgent } from 'troupe';
import { namesFor } from '../throughput/publisher.js';

/** Each link adds its count of visits to the token, so a hop that is lost or doubled shows in the sum. */
const link = defineAgent(import.meta, {
  name: 'link',
  state: { visits: 0 },
  on: {
    token({ event, state, self }) {
      const visits = state.visits + 1;
      const { left, sum } = event.data;
      if (left === 1) self.publish('home', { sum: sum + visits });
      else self.send(self.input.next, 'token', { left: left - 1, sum: sum + visits });
      return { visits };
    },
  },
});

/** @param {number} agents */
export const children = (agents) =>
  namesFor(agents).map((name, index, names) => ({ agent: link, name, input: { next: names[(index + 1) % agents] } }));

/** A lap is one chain of causes, and a longer run has longer laps than the default allows. */
export const options = { limits: { hops: 100_000 } };

/** @type {(team: import('troupe').Team, agents: number) => import('../throughput/stopwatch.js').Work<any>} */
export function work(team, agents) {
  /** @type {(sum: number) => void} */
  let arrive = () => {};
  team.subscribe('home', ({ data }) => arrive(data.sum));
  return {
    lap: (first, last) =>
      new Promise((resolve, reject) => {
        arrive = (sum) => resolve({ first, sum });
        team.send('agent-0', 'token', { left: (last - first + 1) * agents, sum: 0 }).catch(reject);
      }),
    check: ({ first, sum }, last) => strictEqual(sum, (agents * (first + last) * (last - first + 1)) / 2),
    perTurn: agents,
  };
}
