import { expect, test } from 'vitest';
import { claimAndComplete, expectRefused, member, open, task, WORKER } from './harness.js';

test('an objective is met only when no task is unfinished, and only once', async () => {
  const { board, as, settled } = await open(['lead']);
  await expectRefused(board.completeObjective(), 'No objective');
  const spec = { goal: 'Ship', constraints: ['By Friday'], doneWhen: 'It is live' };
  await as('lead').setObjective(spec);
  await board.addTask(task('build'));
  expect((await board.status()).objective).toMatchObject({ ...spec, status: 'open', setBy: 'lead' });
  await expectRefused(board.completeObjective(), '"build"');
  await board.revisePlan({ cancel: ['build'] });
  await board.completeObjective({ summary: 'Bought one.' });
  await expectRefused(board.completeObjective(), 'met already');
  expect(await settled('troupe.objective.closed')).toMatchObject([{ status: 'met', summary: 'Bought one.' }]);
});

test('a task is ready, once, when the last that it depends on is done', async () => {
  const { board, as, settled, statuses } = await open(['a']);
  await board.revisePlan({ add: [task('roof', { dependsOn: ['left', 'right'] }), task('left'), task('right')] });
  const finish = (id) => claimAndComplete({ board: as('a'), data: { id }, self: { name: 'a' } });
  await finish('left');
  expect(await board.claim('roof')).toBeUndefined();
  expect((await board.task('roof')).blockers).toEqual([{ task: 'right', status: 'ready' }]);
  await finish('right');
  expect(await statuses()).toEqual({ roof: 'ready', left: 'done', right: 'done' });
  expect((await settled('troupe.task.ready')).map(({ id }) => id)).toEqual(['left', 'right', 'roof']);
  expect(await board.tasks({ status: 'done', owner: 'a' })).toMatchObject([{ result: 'a' }, { result: 'a' }]);
});

test('each ready task begins a new chain, so a plan may be longer than limits.hops', async () => {
  const next = ({ board, data }) => board.complete(data.id);
  const { board, settled } = await open([member('a', { ready: claimAndComplete, assignment: next })], {
    limits: { hops: 5 },
  });
  const link = (_, at) => task(`t${at}`, { dependsOn: at ? [`t${at - 1}`] : [], owner: at < 10 ? 'a' : undefined });
  await board.revisePlan({ add: Array.from({ length: 20 }, link) });
  expect(await settled('troupe.task.done')).toHaveLength(20);
});

test('a plan with a cycle, or with a name that is not there, is refused whole', async () => {
  const { board, statuses } = await open([]);
  await board.revisePlan({ add: [task('draft'), task('edit', { dependsOn: ['draft'] })] });
  const add = [task('fine')];
  await expectRefused(board.addTask(task('self', { dependsOn: ['self'] })), 'self -> self');
  await expectRefused(
    board.revisePlan({ add, change: [{ id: 'draft', dependsOn: ['edit'] }] }),
    'draft -> edit -> draft',
  );
  await expectRefused(board.addTask(task('print', { dependsOn: ['edt'] })), '"edt". The nearest name is "edit"');
  await expectRefused(board.revisePlan({ add: [...add, task('draft')] }), 'already');
  await expectRefused(board.revisePlan({ add: [...add, task('x', { owner: 'nobody' })] }), 'nobody', 'UNKNOWN_AGENT');
  await expectRefused(board.addTask({ id: 'x' }), 'title', 'INVALID_OPTIONS');
  expect(await statuses()).toEqual({ draft: 'ready', edit: 'waiting' });
});

test('a cancelled task blocks those that wait for it, until the plan is mended', async () => {
  const { board, statuses } = await open([]);
  await board.revisePlan({ add: [task('a'), task('b', { dependsOn: ['a'] })] });
  await board.revisePlan({ cancel: ['a'] });
  expect(await board.task('b')).toMatchObject({ status: 'blocked', blockers: [{ task: 'a', status: 'cancelled' }] });
  await expectRefused(board.addTask(task('c', { dependsOn: ['a'] })), 'cancelled');
  await board.revisePlan({ change: [{ id: 'b', dependsOn: [] }] });
  expect(await statuses()).toEqual({ a: 'cancelled', b: 'ready' });
});

test('an owner keeps a task that gets a new dependency midway, and is told when it can go on', async () => {
  const { board, as, settled } = await open(['a']);
  await board.addTask(task('main'));
  await as('a').claim('main');
  await board.revisePlan({ add: [task('first')], change: [{ id: 'main', dependsOn: ['first'], title: 'New' }] });
  await expectRefused(as('a').complete('main'), 'is waiting');
  await board.claim('first');
  await board.complete('first');
  expect(await settled('troupe.assignment')).toMatchObject([{ id: 'main', title: 'New', status: 'claimed' }]);
});

test('a ready task that is given another role is offered to that role', async () => {
  const ready = ({ board, data, self }) => data.role === self.role && self.role === 'editor' && board.claim(data.id);
  const members = [member('w', { role: 'writer', ready }), member('e', { role: 'editor', ready })];
  const { board, settled } = await open(members, { roles: { writer: WORKER, editor: WORKER } });
  await board.addTask(task('t', { role: 'writer' }));
  await expectRefused(board.addTask(task('u', { role: 'editer' })), '"editor"', 'INVALID_OPTIONS');
  await board.revisePlan({ change: [{ id: 't', role: 'editor' }] });
  expect(await settled('troupe.task.claimed')).toMatchObject([{ owner: 'e' }]);
});

test('limits.openTasks bounds the unfinished tasks', async () => {
  const { board, statuses } = await open([], { limits: { openTasks: 2 } });
  await board.revisePlan({ add: [task('a'), task('b')] });
  await expectRefused(board.addTask(task('c')), 'limits.openTasks (2)', 'LIMIT_EXCEEDED');
  await board.revisePlan({ add: [task('c')], cancel: ['a'] });
  expect(await statuses()).toEqual({ a: 'cancelled', b: 'ready', c: 'ready' });
});
