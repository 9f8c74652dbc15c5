import { expect, test } from 'vitest';
import { expectRefused, HOUR, member, open, refusal, simulate, task, tempDir } from './harness.js';

test('a decision is on the record across a reopening, and is made once, by its owner', async () => {
  const dir = tempDir();
  const before = await open([], { dir });
  const request = { id: 'title', question: 'Which title?', owner: 'dana' };
  await before.team.workspace.requestDecision(request);
  await before.team.workspace.requestDecision({ ...request, id: 'cover', owner: 'lee' });
  expect((await refusal(before.team.workspace.requestDecision(request))).message).toContain('already');
  await before.team.close();

  const { team, until } = await open([], { dir });
  const { decide, decisions } = team.workspace;
  expect(await decisions({ owner: 'dana' })).toMatchObject([{ ...request, status: 'open', requestedBy: 'outside' }]);
  expect((await refusal(decide('titel', { choice: 'A', by: 'dana' }))).message).toContain('"title"');
  expect((await refusal(decide('title', { choice: 'A' }))).message).toContain('decide.by');
  const answers = await Promise.allSettled(['A', 'B'].map((choice) => decide('title', { choice, by: 'dana' })));
  expect(answers.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
  expect((await until('troupe.decision.made')).data).toMatchObject({ id: 'title', choice: 'A', by: 'dana' });
  expect(await decisions({ status: 'open' })).toMatchObject([{ id: 'cover' }]);
});

const question = (id, more) => ({ id, question: `${id}?`, options: ['yes', 'no'], owner: 'dana', ...more });

test('two decisions that are answered in the other order each reach their own question', async () => {
  const outcome = ({ data, say }) => say(`${data.decision.id} ${data.decision.choice}`);
  const { team, board, as, said, statuses } = await open([member('a', { outcome })]);
  await board.revisePlan({ add: [task('one'), task('two')] });
  for (const id of ['one', 'two']) await as('a').requestDecision(question(id, { holds: [id] }));
  expect(await as('a').claim('one')).toBeUndefined();
  await board.decide('two', { choice: 'no', by: 'dana', note: 'Too dear.' });
  expect(await statuses()).toEqual({ one: 'blocked', two: 'ready' });
  await board.decide('one', { choice: 'yes', by: 'dana' });
  expect(await board.tasks()).toMatchObject([
    { answers: [{ decision: 'one', choice: 'yes' }] },
    { answers: [{ decision: 'two', choice: 'no', by: 'dana', note: 'Too dear.' }] },
  ]);
  await team.idle();
  expect(said()).toEqual(['a two no', 'a one yes']);
});

test('a task that two decisions hold goes back to its owner after both', async () => {
  const { board, as, settled } = await open(['a']);
  await board.addTask(task('t'));
  await as('a').claim('t');
  for (const id of ['p', 'q']) await board.requestDecision(question(id, { holds: ['t'] }));
  await board.decide('p', { choice: 'yes', by: 'dana' });
  await expectRefused(as('a').complete('t'), 'is blocked');
  await expectRefused(as('a').unblock('t'), 'Only a decision');
  await board.decide('q', { choice: 'yes', by: 'dana' });
  expect(await settled('troupe.assignment')).toMatchObject([{ status: 'claimed', reason: 'unblocked' }]);
});

test('no agent, other person or passing of time decides', async () => {
  const { team, board, as, run, advance, statuses } = await simulate(['dana', 'other']);
  await board.addTask(task('t'));
  await as('dana').requestDecision(question('q', { holds: ['t'] }));
  await run('dana', ({ self, board }) => self.publish('looked', { decide: typeof board.decide }));
  expect((await team.waitFor('looked')).data).toEqual({ decide: 'undefined' });
  await expectRefused(board.decide('q', { choice: 'yes', by: 'eve' }), 'for "dana" to make');
  await expectRefused(board.decide('q', { choice: 'maybe', by: 'dana' }), '"yes", "no"');
  await expectRefused(as('other').withdrawDecision('q'), 'which "dana" requested', 'DENIED');
  await advance(1000 * HOUR);
  expect(await statuses()).toEqual({ t: 'blocked' });
  await board.decide('q', { choice: 'yes', by: 'dana' });
  expect((await team.waitFor('troupe.outcome')).to).toBe('dana');
});

test('a withdrawn decision frees its tasks, and takes no answer', async () => {
  const { board, as, statuses } = await open(['a']);
  await board.addTask(task('t'));
  await expectRefused(board.requestDecision(question('q', { holds: ['t', 'u'] })), '"u"');
  await as('a').requestDecision(question('q', { holds: ['t'] }));
  await as('a').withdrawDecision('q');
  expect(await statuses()).toEqual({ t: 'ready' });
  await expectRefused(board.decide('q', { choice: 'yes', by: 'dana' }), 'withdrawn');
});

test('notify is called on the request and when it is overdue, and again for as long as it fails', async () => {
  const calls = [];
  function notify({ id, overdue = false }) {
    if (calls.push([id, overdue]) < 3) throw new Error('The pager is down.');
  }
  const { board, advance } = await simulate([], { workspace: { notify, overdueAfterMs: HOUR } });
  await board.requestDecision(question('q'));
  await advance(2999);
  expect(calls).toHaveLength(2);
  await advance(100 * HOUR);
  expect(calls).toEqual([...Array(3).fill(['q', false]), ['q', true]]);
});

test('a notify that hangs is tried again, until the decision is made', async () => {
  let calls = 0;
  const { board, advance } = await simulate([], { workspace: { notify: () => new Promise(() => calls++) } });
  await board.requestDecision(question('q'));
  await advance(61_000);
  await board.decide('q', { choice: 'yes', by: 'dana' });
  await advance(100 * HOUR);
  expect(calls).toBe(2);
});

test('a reopened team notifies of the decisions that nobody was told of, and of no others', async () => {
  const dir = tempDir();
  const flaky = ({ id }) => id === 'lost' && Promise.reject(new Error('The pager is down.'));
  const before = await simulate([], { dir, workspace: { notify: flaky } });
  for (const id of ['told', 'lost']) await before.board.requestDecision(question(id));
  await before.team.idle();
  await before.team.close();
  const calls = [];
  const { advance } = await simulate([], { dir, workspace: { notify: ({ id }) => calls.push(id) } });
  await advance(HOUR);
  expect(calls).toEqual(['lost']);
});
