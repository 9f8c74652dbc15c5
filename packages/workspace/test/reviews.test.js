import { expect, test } from 'vitest';
import { expectRefused, member, open, REVIEWER, task, WORKER } from './harness.js';

const rejection = { verdict: 'reject', findings: ['Too long.'] };

async function submitted(review = true) {
  const opened = await open(['writer', 'editor']);
  await opened.board.revisePlan({ add: [task('t', { review, owner: 'writer' }), task('next', { dependsOn: ['t'] })] });
  await opened.as('writer').complete('t', { result: 'first' });
  return opened;
}

test('a rejection sends a task back with its findings, and an approval releases what waits', async () => {
  const { as, settled, statuses } = await submitted();
  expect(await statuses()).toEqual({ t: 'review', next: 'waiting' });
  await expectRefused(as('editor').review('t', { verdict: 'reject' }), 'findings');
  await as('editor').review('t', rejection);
  expect((await settled('troupe.assignment'))[1]).toMatchObject({ reason: 'rejected', reviews: [rejection] });
  await expectRefused(as('editor').review('t', { verdict: 'approve' }), 'waits for no review');
  await as('writer').complete('t', { result: 'second' });
  await expectRefused(as('editor').review('t', { verdict: 'approve', round: 1 }), 'round 2, not 1');
  const { result, reviews } = await as('editor').review('t', { verdict: 'approve', round: 2 });
  expect([result, reviews]).toMatchObject([
    'second',
    [
      { round: 1, by: 'editor' },
      { round: 2, verdict: 'approve' },
    ],
  ]);
  expect(await statuses()).toEqual({ t: 'done', next: 'ready' });
});

test('nobody reviews their own work: not after a hand-off, through a spawn, or by dropping the review', async () => {
  const { team, board, as } = await open(['a', 'b']);
  await team.spawn(member('').agent, { name: 'crony', under: 'b' });
  await board.addTask(task('t', { review: true, owner: 'a' }));
  await as('a').handOff('t', { to: 'b', context: 'Half done.' });
  await expectRefused(as('b').revisePlan({ change: [{ id: 't', review: false }] }), 'its own work', 'DENIED');
  await as('b').complete('t');
  for (const name of ['a', 'b', 'crony']) {
    await expectRefused(as(name).review('t', { verdict: 'approve' }), 'their own work', 'DENIED');
  }
  expect(await board.review('t', { verdict: 'approve' })).toMatchObject({ status: 'done' });
});

test('a review that names a role is for that role', async () => {
  const roles = { writer: WORKER, legal: REVIEWER, style: REVIEWER };
  const { board, as } = await open(
    Object.keys(roles).map((role) => member(role, { role })),
    { roles },
  );
  await board.addTask(task('t', { review: { role: 'legal' }, owner: 'writer' }));
  await as('writer').complete('t');
  await expectRefused(as('style').review('t', { verdict: 'approve' }), 'for the role "legal"', 'DENIED');
  expect(await as('legal').review('t', { verdict: 'approve' })).toMatchObject({ status: 'done' });
});

test.each([
  ['accept', { t: 'done', next: 'ready' }],
  ['retry', { t: 'claimed', next: 'waiting' }],
  ['cancel', { t: 'cancelled', next: 'blocked' }],
])('too many rounds go to a person, who may %s', async (choice, after) => {
  const { board, as, settled, statuses } = await submitted({ maxRounds: 2, escalateTo: 'dana' });
  await as('editor').review('t', rejection);
  await as('writer').complete('t', { result: 'second' });
  const { blockers } = await as('editor').review('t', rejection);
  expect(blockers).toEqual([{ decision: 'escalation-1', owner: 'dana' }]);
  expect(await settled('troupe.assignment')).toHaveLength(2);
  await expectRefused(as('writer').withdrawDecision('escalation-1'), 'can only be answered');
  await board.decide('escalation-1', { choice, by: 'dana' });
  expect(await statuses()).toEqual(after);
  expect(await settled('troupe.assignment')).toHaveLength(choice === 'retry' ? 3 : 2);
});

test('an escalation is withdrawn when its task is cancelled', async () => {
  const { board, as } = await submitted({ maxRounds: 1 });
  await as('editor').review('t', rejection);
  await board.revisePlan({ cancel: ['t'] });
  expect(await board.decisions()).toMatchObject([{ status: 'withdrawn', owner: 'operator' }]);
});

test.each([
  [{ verdict: 'approve' }, ['done', 'writer']],
  [rejection, ['ready', undefined]],
])('work whose owner has left is still reviewed: %o', async (verdict, expected) => {
  const { team, as } = await submitted();
  await team.remove('writer');
  const { status, owner } = await as('editor').review('t', verdict);
  expect([status, owner]).toEqual(expected);
});
