import { expect, test } from 'vitest';
import { expectFaithful, expectSame, record, replayed } from '../../runtime/test/replay/record.js';
import { chart } from './agents.js';
import { claimAndComplete, member, task } from './harness.js';

test('agents that race, write, are refused and review replay with no difference', async () => {
  async function ready({ board, data, self }) {
    if (!(await board.claim(data.id))) return self.publish('lost', data.id);
    const written = await board.writeArtifact({ name: 'shared', content: data.id }).catch(({ code }) => ({ code }));
    self.publish('wrote', written);
    await board.complete(data.id);
  }
  const assignment = ({ board, data }) => board.complete(data.id, { result: 'mended' });
  const submitted = ({ board, data }) =>
    board.review(data.id, { verdict: data.result ? 'approve' : 'reject', findings: ['No result.'] });
  const children = [member('a', { ready, assignment }), member('b', { ready, assignment }), member('e', { submitted })];
  await expectFaithful(children, async ({ team, until }) => {
    await team.workspace.revisePlan({ add: ['p', 'q', 'r'].map((id) => task(id, { review: true })) });
    await until('troupe.task.done', 3);
  });
});

test('a replay uses the details of a refusal as the agent did', async () => {
  async function ready({ board, self }) {
    await board.writeNote({ name: 'n', content: 1 });
    self.publish('behind', await board.writeNote({ name: 'n', content: 2 }).catch(({ details }) => details.version));
  }
  await expectFaithful([member('a', { ready })], ({ team }) => team.workspace.addTask(task('t')));
});

test('a statechart that uses the board replays with no difference', async () => {
  await expectFaithful([chart], async ({ team, until }) => {
    await team.workspace.addTask(task('t'));
    await until('chart.rested');
  });
});

test('another call to the board is a difference', async () => {
  const children = [member('a', { ready: claimAndComplete })];
  const dir = await record(children, ({ team }) => team.workspace.addTask(task('t')));
  await expectSame(children, dir);
  const ready = ({ board, data }) => board.claim(data.id).then(() => board.complete(data.id, { result: 'other' }));
  expect((await replayed([member('a', { ready })], dir)).differences).toMatchObject([
    { agent: 'a', replayed: expect.stringContaining('other') },
  ]);
});
