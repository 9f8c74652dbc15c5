import { expect, test } from 'vitest';
import { adder, alarm, gatekeeper, hen, parent, reducer, worker } from './fixtures/machines.js';
import { gate, launch, named, refusal, script } from './harness.js';

test('a delayed transition fires once, though the agent was killed while it waited', async () => {
  const { team, until, dataOf } = await launch([alarm]);
  await team.publish('alarm.set', { ms: 300 });
  await until('alarm.armed');
  await team.kill('alarm');
  await until('alarm.rang');
  expect(await team.ask('alarm', 'where')).toEqual({ state: 'rung' });
  expect(dataOf('alarm.rang')).toEqual([{ ms: 300 }]);
});

test('leaving a state cancels its delay', async () => {
  const { team, until, dataOf } = await launch([alarm]);
  await Promise.all([
    team.publish('alarm.set', { ms: 1 }),
    team.publish('alarm.cleared'),
    team.publish('alarm.set', { ms: 100 }),
  ]);
  const [rang, armed] = [await until('alarm.rang'), await until('alarm.armed', 2)];
  expect(rang.time - armed.time).toBeGreaterThanOrEqual(99);
  expect(dataOf('alarm.rang')).toHaveLength(1);
});

test('an ask that no transition takes in the present state fails at once', async () => {
  const { team } = await launch([alarm]);
  expect((await refusal(team.ask('alarm', 'snooze'))).code).toBe('UNHANDLED');
  await team.publish('alarm.set', { ms: 1e9 });
  expect(await team.ask('alarm', 'snooze')).toEqual({ ok: true });
});

test('mail that no transition takes in the present state is a dead letter, unless an empty one ignores it', async () => {
  const { team, dataOf } = await launch([alarm]);
  await team.send('alarm', 'alarm.set', { ms: 1e9 });
  await team.send('alarm', 'alarm.set', { ms: 2 });
  await team.publish('alarm.set', { ms: 3 });
  await team.send('alarm', 'alarm.dusted');
  await team.idle();
  expect(dataOf('troupe.dead-letter')).toMatchObject([{ code: 'UNHANDLED', event: { data: { ms: 2 } } }]);
});

test('a guard or an `always` has dealt with a send, and one that a machine ignores from itself is a dead letter', async () => {
  const { team, dataOf } = await launch([gatekeeper]);
  for (const type of ['knock', 'enter', 'mutter']) await team.send('gatekeeper', type);
  await team.idle();
  expect(dataOf('opened')).toHaveLength(1);
  expect(dataOf('troupe.dead-letter')).toMatchObject([{ code: 'UNHANDLED', event: { type: 'muttered' } }]);
});

test('a machine written without Troupe runs with `flat`, and leaves when it is done', async () => {
  const { team, dataOf } = await launch([{ agent: adder, input: { from: 10 } }]);
  await Promise.all([team.publish('add', { by: 5 }), team.publish('end'), team.send('adder', 'add', { by: 1 })]);
  await team.idle();
  expect(dataOf('troupe.agent.done')).toEqual([{ agent: 'adder', output: { total: 15 } }]);
  expect(dataOf('troupe.dead-letter')).toMatchObject([{ code: 'AGENT_LEFT', event: { data: { by: 1 } } }]);
  expect(await team.agents()).toEqual([]);
});

test('a permanent agent starts afresh after its final state, and goes on with its mail', async () => {
  const { team, dataOf } = await launch([{ agent: adder, restart: 'permanent' }]);
  await Promise.all([5, 7].flatMap((by) => [team.publish('add', { by }), team.publish('end')]));
  await team.idle();
  expect(dataOf('troupe.agent.done').map(({ output }) => output.total)).toEqual([5, 7]);
});

test('logic that is not a machine works too, and keeps its state', async () => {
  const { team, dataOf } = await launch([reducer]);
  await team.publish('add', { by: 2 });
  await team.idle();
  await team.kill('reducer');
  await team.publish('add', { by: 3 });
  await team.idle();
  expect(dataOf('total')).toEqual([2, 5]);
});

test('a reply after an invoke goes to the ask that began it, and the machine takes events meanwhile', async () => {
  const { team, hears, seen } = await launch([worker]);
  const done = gate();
  const answer = team.ask('worker', 'work', { gate: done.path });
  await hears('worker working');
  expect(await team.ask('worker', 'where')).toEqual({ state: 'working' });
  expect((await refusal(team.idle({ timeoutMs: 20 }))).message).toContain('invoked promise');
  done.open();
  expect(await answer).toEqual({ output: 42 });
  await team.idle();
  expect(seen('worked')).toHaveLength(1);
});

test('an invoke starts again after a crash, and gets the recorded answer to its ask', async () => {
  const { team, said, notes } = await launch([worker, named('helper')]);
  const done = gate();
  const count = script(({ state, self }) => self.reply(state.notes.push('asked')));
  const answer = team.ask('worker', 'work', { ask: 'helper', script: count, gate: done.path });
  await expect.poll(() => notes('helper')).toEqual(['asked']);
  await team.kill('worker');
  await expect.poll(said).toEqual(['worker working', 'worker aborted', 'worker working']);
  done.open();
  expect(await answer).toEqual({ output: 42 });
  expect(await notes('helper')).toEqual(['asked']);
});

test('what a cancelled invoke publishes is not committed', async () => {
  const { team, hears, seen } = await launch([worker]);
  const done = gate();
  await team.send('worker', 'work', { gate: done.path });
  await hears('worker working');
  await team.send('worker', 'cancel');
  await hears('worker aborted');
  done.open();
  await team.ask('worker', 'work', { gate: done.path });
  await team.idle();
  expect(seen('worked')).toHaveLength(1);
});

test('an invoke that always fails does not restart its agent for ever', async () => {
  const { team, info } = await launch([worker], { tree: { maxFailures: 4 } });
  const error = await refusal(team.ask('worker', 'work', { fail: true }));
  expect(error.message).toContain('the work failed');
  expect(await info('worker')).toMatchObject({ status: 'failed' });
});

test('a machine sends, asks and spawns through its actions and actors', async () => {
  const { team, notes, info } = await launch([worker, named('helper')]);
  await team.send('worker', 'forward', { n: 1 });
  expect(
    await team.ask(
      'worker',
      'consult',
      script(({ self }) => self.reply('advice')),
    ),
  ).toEqual({ output: 'advice' });
  expect(await team.ask('worker', 'hire', { name: 'intern' })).toEqual({ output: { name: 'intern' } });
  expect(await notes('helper')).toEqual([1]);
  expect(await info('intern')).toMatchObject({ status: 'running', supervisor: 'worker' });
});

test('a statechart that waits on a handler which asks it back is no circle', async () => {
  const { team } = await launch([worker, named('helper')]);
  const askBack = script(async ({ self }) => self.reply(await self.ask('worker', 'where')));
  expect(await team.ask('worker', 'consult', askBack)).toEqual({ output: { state: 'consulting' } });
});

test('child actors keep their state through a restart, and callbacks start again', async () => {
  const { team, dataOf, seen } = await launch([parent]);
  await team.publish('bump');
  await team.idle();
  const heard = seen('callback.heard').length;
  await team.kill('parent');
  await team.publish('bump');
  await expect.poll(() => dataOf('tally')).toEqual([{ count: 1 }, { count: 2 }]);
  await expect.poll(() => seen('callback.heard').length).toBeGreaterThan(heard);
});

test.each([
  ['', () => {}],
  [', through a restart too', (team) => team.kill('hen')],
])('children from `spawnChild` with no id each get their delays%s', async (_, meanwhile) => {
  const { team, until, seen } = await launch([hen]);
  await team.publish('lay');
  await until('laid');
  await meanwhile(team);
  await until('hatched', 2);
  await team.idle();
  expect(seen('hatched')).toHaveLength(2);
});
