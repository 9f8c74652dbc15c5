import { expect, test } from 'vitest';
import { hand } from './agents.js';
import { claimAndComplete, expectRefused, member, open, task, tempDir } from './harness.js';

const namesIn = async (team) => (await team.agents()).map(({ name }) => name);
const spike = (more) => ({ id: 'spike', goal: 'Find out', members: [hand], tasks: [task('t')], ...more });

test('a sub-team dissolves when its objective is met, after its last step, and leaves its artifacts', async () => {
  async function assignment({ board, data, self }) {
    await board.writeArtifact({ name: 'findings', content: 42 });
    await board.complete(data.id);
    await board.writeNote({ name: 'farewell', content: 'Bye.' });
    self.publish('spike.over');
  }
  const { team, board, run, settled, seen } = await open(['lead']);
  const lead = ({ board, hand, args }) =>
    board.openSubTeam({
      id: 'spike',
      goal: 'Find out',
      members: [{ agent: hand, input: args }],
      tasks: [{ id: 't', title: 'Look', owner: 'spike-hand' }],
    });
  await run('lead', lead, member('', { assignment }).input);
  expect(await settled('troupe.outcome')).toMatchObject([{ objective: { subTeam: 'spike', status: 'met' } }]);
  expect(await namesIn(team)).toEqual(['lead']);
  expect([seen('spike.over').length, seen('troupe.dead-letter').length]).toEqual([1, 0]);
  expect(await board.readArtifact('findings')).toMatchObject({ content: 42, by: 'spike-hand', task: 't' });
  expect((await board.status()).subTeams).toEqual([]);
  await expectRefused(board.addTask(task('more', { subTeam: 'spike' })), 'dissolved');
});

test("a sub-team's tasks are its members', and they take no others, across a reopening", async () => {
  const dir = tempDir();
  const before = await open(['other'], { dir });
  await before.board.openSubTeam(spike());
  await before.board.addTask(task('main'));
  await before.team.close();
  const { team, board, as } = await open(['other'], { dir });
  expect([await as('other').claim('t'), await as('spike-hand').claim('main')]).toEqual([undefined, undefined]);
  await expectRefused(board.assign('t', { to: 'other' }), 'for its members');
  expect(await as('spike-hand').addTask(task('u'))).toMatchObject({ subTeam: 'spike' });
  await board.revisePlan({ cancel: ['t', 'u'] });
  await team.idle();
  expect(await namesIn(team)).toEqual(['other']);
});

test('a sub-team that is refused leaves nothing behind', async () => {
  const { team, board } = await open([]);
  await expectRefused(board.openSubTeam(spike({ tasks: [task('t', { dependsOn: ['t'] })] })), 'cycle');
  await expectRefused(board.openSubTeam(spike({ tasks: [task('t', { owner: 'hand' })] })), '"spike-hand"');
  await expectRefused(board.openSubTeam(spike({ members: [hand, hand] })), 'Two members', 'NAME_TAKEN');
  expect([await namesIn(team), await board.tasks(), (await board.status()).subTeams]).toEqual([[], [], []]);
});

test('a sub-team with no tasks is closed by a member', async () => {
  const { team, board, as, settled } = await open([]);
  await board.openSubTeam(spike({ tasks: [] }));
  await as('spike-hand').completeObjective({ subTeam: 'spike', summary: 'Nothing there.' });
  expect(await settled('troupe.objective.closed')).toMatchObject([{ status: 'met', by: 'spike-hand' }]);
  expect(await namesIn(team)).toEqual([]);
  await expectRefused(board.openSubTeam(spike()), 'already');
});

test('when its last member is gone, its tasks are offered to the rest of the team', async () => {
  const { team, board, settled } = await open([member('other', { ready: claimAndComplete })]);
  await board.openSubTeam(spike());
  expect(await settled('troupe.task.done')).toEqual([]);
  await team.remove('spike-hand');
  expect(await settled('troupe.task.done')).toMatchObject([{ owner: 'other' }]);
});

test('a step that becomes a dead letter abandons the sub-team that it opened', async () => {
  const { team, run, settled, statuses } = await open(['lead']);
  await run('lead', async ({ board, hand }) => {
    await board.openSubTeam({ id: 'spike', goal: 'Find out', members: [hand], tasks: [{ id: 't', title: 'Look' }] });
    throw new Error('It is broken.');
  });
  expect(await settled('troupe.objective.closed')).toMatchObject([{ status: 'abandoned' }]);
  expect([await namesIn(team), await statuses()]).toEqual([['lead'], { t: 'cancelled' }]);
});
