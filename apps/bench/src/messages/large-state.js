// @ts-check
import { strictEqual } from 'node:assert';
import { defineAgent } from 'troupe';

/** Each is 100 bytes as JSON. */
const RECORDS = 10_000;

const archive = defineAgent(import.meta, {
  name: 'archive',
  state: {
    records: Array.from({ length: RECORDS }, (_, index) => ({ visits: 0, note: `record ${index}`.padEnd(78, '.') })),
  },
  on: { visit: ({ event, state, self }) => self.reply(++state.records[event.data.n % RECORDS].visits) },
});

export const children = () => [archive];

/** @type {(team: import('troupe').Team, agents: number) => import('../throughput/stopwatch.js').Work<any>} */
export const work = (team) => ({
  // One at a time, so that no two steps share a checkpoint.
  async lap(first, last) {
    const answers = [];
    for (let n = first; n <= last; n++) answers.push({ n, visits: await team.ask('archive', 'visit', { n }) });
    return answers;
  },
  check(answers) {
    for (const { n, visits } of answers) strictEqual(visits, Math.ceil(n / RECORDS));
  },
  perTurn: 1,
});
