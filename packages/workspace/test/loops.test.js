import { expect, test } from 'vitest';
import { quitter } from './agents.js';
import { member, open, task } from './harness.js';

test('a task that fails whoever takes it goes to a person', async () => {
  const ready = ({ board, data }) => board.claim(data.id).then(() => Promise.reject(new Error('It is poison.')));
  const { board, settled } = await open([member('a', { ready })], { workspace: { escalateTo: 'dana' } });
  await board.addTask(task('t'));
  const [decision] = await settled('troupe.decision.requested');
  expect(decision).toMatchObject({ kind: 'escalation', owner: 'dana', options: ['retry', 'cancel'] });
  expect(await board.task('t')).toMatchObject({ status: 'blocked', retries: 3 });
  await board.decide(decision.id, { choice: 'cancel', by: 'dana' });
  expect(await settled('troupe.task.cancelled')).toMatchObject([{ id: 't', by: 'dana' }]);
});

test('a task that is claimed and given back again and again goes to a person, each time', async () => {
  const ready = async ({ board, data }) => (await board.claim(data.id)) && board.release(data.id);
  const { board, settled } = await open([member('a', { ready })]);
  await board.addTask(task('t'));
  const [{ id, question }] = await settled('troupe.decision.requested');
  expect(question).toContain('20 times');
  await board.decide(id, { choice: 'retry', by: 'operator' });
  expect(await settled('troupe.task.released')).toHaveLength(40);
});

test('a task whose owner starts afresh each time that it is reminded goes to a person', async () => {
  const { board, until, settled } = await open([quitter]);
  await board.addTask(task('t', { owner: 'quitter' }));
  expect((await until('troupe.decision.requested')).data).toMatchObject({ kind: 'escalation', holds: ['t'] });
  expect(await settled('troupe.assignment')).toHaveLength(20);
});

test('a task that is made ready again and again stops beginning new chains, and is cut', async () => {
  async function ready({ board, data }) {
    await board.block(data.id, { reason: 'Not yet.' });
    await board.unblock(data.id);
  }
  const { board, settled } = await open([member('a', { ready })], { limits: { hops: 10 } });
  await board.addTask(task('t'));
  expect((await settled('troupe.dead-letter'))[0]).toMatchObject({ code: 'CHAIN_CUT', agent: 'a' });
});

test('two agents that hand a task to each other for ever are cut, and it is ready again', async () => {
  const assignment = ({ board, data, args }) => board.handOff(data.id, { to: args, context: 'Yours.' });
  const members = [member('a', { assignment, args: 'b' }), member('b', { assignment, args: 'a' })];
  const { board, settled } = await open(members, { limits: { hops: 60 } });
  await board.addTask(task('t', { owner: 'a' }));
  const cuts = (await settled('troupe.dead-letter')).filter(({ code }) => code === 'CHAIN_CUT');
  expect(cuts).toMatchObject([{ message: expect.stringContaining('"a", "b"') }]);
  const { status, handovers } = await board.task('t');
  expect([status, handovers.length]).toEqual(['ready', 20]);
});
