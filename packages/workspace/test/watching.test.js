import { expect, test } from 'vitest';
import { claimAndComplete, HOUR, member, open, REVIEWER, simulate, task, tempDir, WORKER } from './harness.js';

const roles = { writer: WORKER, editor: REVIEWER };
const rung = (events) => events.map(({ data, time }) => [data.id, data.status, time / HOUR]);

test('a task is announced once for each status in which it is stuck, unless it only waits', async () => {
  const { board, as, advance, seen } = await simulate(['a']);
  await board.revisePlan({
    add: [task('t'), task('later', { dependsOn: ['t'] }), task('slow', { stuckAfterMs: 4 * HOUR })],
  });
  await advance(2 * HOUR);
  await as('a').claim('t');
  await advance(HOUR / 2);
  await board.revisePlan({ change: [{ id: 't', title: 'No progress' }] });
  await advance(100 * HOUR);
  expect(rung(seen('troupe.task.stuck'))).toEqual([
    ['t', 'ready', 1],
    ['t', 'claimed', 3],
    ['slow', 'ready', 4],
  ]);
});

test('a decision is announced once when it is overdue, unless it was answered', async () => {
  const { board, advance, seen } = await simulate([]);
  for (const id of ['p', 'q']) await board.requestDecision({ id, question: 'Well?' });
  await advance(HOUR);
  await board.decide('p', { choice: 'Any text.', by: 'operator' });
  await advance(100 * HOUR);
  expect(rung(seen('troupe.decision.overdue'))).toEqual([['q', 'open', 4]]);
});

test('deadlines run on while the team is closed, and what was announced is not announced again', async () => {
  const dir = tempDir();
  const before = await simulate(['a'], { dir });
  await before.board.revisePlan({ add: [task('told'), task('due', { stuckAfterMs: 3 * HOUR })] });
  await before.board.requestDecision({ id: 'q', question: 'Well?' });
  await before.advance(2 * HOUR);
  await before.team.close();
  const { advance, seen } = await simulate(['a'], { dir, start: 3.5 * HOUR });
  await advance(100 * HOUR);
  expect(rung(seen('troupe.task.stuck'))).toEqual([['due', 'ready', 3.5]]);
  expect(rung(seen('troupe.decision.overdue'))).toEqual([['q', 'open', 4]]);
});

test.each([
  ['is stopped', (team) => team.stop('w')],
  ['leaves', (team) => team.remove('w')],
  ['gets another role', (team) => team.setRole('w', 'editor')],
  ['may no longer work', (team) => team.defineRole('writer', {})],
])('ready work is unclaimable when the last who could take it %s', async (_, lose) => {
  const { team, board, settled } = await open(
    ['w', 'x'].map((name) => member(name, { role: 'writer' })),
    { roles },
  );
  await board.addTask(task('t', { role: 'writer' }));
  await team.remove('x');
  expect(await settled('troupe.task.unclaimable')).toEqual([]);
  await lose(team);
  await board.revisePlan({ change: [{ id: 't', title: 'Still there' }] });
  expect(await settled('troupe.task.unclaimable')).toMatchObject([
    { id: 't', reason: 'No agent with the role "writer" is in service.' },
  ]);
});

test('unclaimable work is offered again when one who can take it joins', async () => {
  const { team, board, settled } = await open([], { roles });
  await board.addTask(task('t', { role: 'writer' }));
  const { agent, input } = member('', { ready: claimAndComplete });
  await team.spawn(agent, { name: 'e', role: 'editor' });
  expect(await settled('troupe.task.ready')).toHaveLength(1);
  await team.spawn(agent, { name: 'w', role: 'writer', input });
  expect(await settled('troupe.task.done')).toMatchObject([{ owner: 'w' }]);
});

test('unclaimable work is offered again when a deploy brings one who can take it', async () => {
  const dir = tempDir();
  const before = await open([], { dir });
  await before.board.addTask(task('t'));
  await before.team.close();
  const { team, statuses } = await open([member('a', { ready: claimAndComplete })], { dir });
  await team.idle();
  expect(await statuses()).toEqual({ t: 'done' });
});

test('a helper that comes and goes is offered the work once', async () => {
  const { team, board, settled } = await open([]);
  await board.addTask(task('t'));
  for (const name of ['first', 'second']) {
    await team.spawn(member(name).agent, { name });
    await team.remove(name);
  }
  expect(
    [await settled('troupe.task.ready'), await settled('troupe.task.unclaimable')].map(({ length }) => length),
  ).toEqual([2, 1]);
});
