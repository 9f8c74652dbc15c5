import { expect, test } from 'vitest';
import { gate, launch, named, refusal, script, tempDir } from './harness.js';

const chargeThenFailUntil = (path) =>
  script(async ({ self, say, isOpen, args, state }) => {
    const receipt = await self.once('charge', (key) => ({ key, said: say(key), at: new Date(5) }));
    if (!isOpen(args)) throw new Error('the mail server is down');
    state.notes.push(receipt.key, receipt.at.getTime());
  }, path);

test('finished work does not run again, through failures, a dead letter and its retry', async () => {
  const { team, said, notes } = await launch([named('a')]);
  const mended = gate();
  await team.send('a', 'run.async', chargeThenFailUntil(mended.path));
  await team.idle();
  mended.open();
  await team.deadLetters.retry((await team.deadLetters.list())[0].id);
  const [key, time] = await notes('a');
  expect(time).toBe(5);
  expect(said()).toEqual([`a ${key}`]);
});

test('an agent that restarts afresh does not repeat the finished work of its step either', async () => {
  const { team, said } = await launch([named('a', { fresh: true })]);
  await team.send('a', 'run.async', chargeThenFailUntil(gate().path));
  await team.idle();
  expect(said()).toHaveLength(1);
});

test('work that threw runs again with the same key, within its step and after it', async () => {
  const { team, said } = await launch([named('a', { attempts: 2 })]);
  const flaky = script(async ({ self, say }) => {
    const work = (key) => Promise.reject(new Error('declined', say(key)));
    await self.once('charge', work).catch(() => self.once('charge', work));
  });
  expect((await refusal(team.ask('a', 'run.async', flaky))).cause.message).toBe('declined');
  expect(said()).toEqual(Array(4).fill(said()[0]));
});

test('keys differ between calls, events, agents, lives and teams', async () => {
  const twice = script(async ({ self, say }) => void (await Promise.all([self.once('x', say), self.once('x', say)])));
  const keys = [];
  for (const dir of [tempDir(), tempDir()]) {
    const { team, said } = await launch([named('a', { input: { start: twice } }), named('b')], { dir });
    await team.publish('run.async', twice);
    await team.publish('run.async', twice);
    await team.idle();
    await team.restart('a', { fresh: true });
    keys.push(...said().map((line) => line.split(' ')[1]));
  }
  expect(new Set(keys).size).toBe(24);
});

test('work that finishes after its agent was stopped still counts', async () => {
  const { team, said, hears } = await launch([named('a')]);
  const go = gate();
  const slow = script(async ({ self, say, waitFor, args }) => {
    const done = self.once('send', () => waitFor(args, say('began')).then(() => 'sent'));
    self.reply(await done.finally(() => say('over')));
  }, go.path);
  await team.send('a', 'run.async', slow);
  await hears('a began');
  await team.stop('a');
  go.open();
  await hears('a over');
  await team.restart('a');
  await team.idle();
  expect(said()).toEqual(['a began', 'a over', 'a over']);
});

test('when the work of two starts overlaps, the step goes on with the result that is recorded', async () => {
  const { team, hears } = await launch([named('a')]);
  const gates = [gate(), gate()];
  const slow = script(
    async ({ self, say, waitFor, args, state }) => {
      const work = (_key, { attempt }) => waitFor(args[attempt - 1], say(`began ${attempt}`)).then(() => attempt);
      state.notes.push(await self.once('send', work).finally(() => say('over')));
    },
    gates.map(({ path }) => path),
  );
  await team.send('a', 'run.async', slow);
  await hears('a began 1');
  await team.restart('a');
  await hears('a began 2');
  gates[0].open();
  await hears('a over');
  gates[1].open();
  expect(await team.ask('a', 'get')).toEqual({ notes: [1] });
});

test('a result that cannot be stored fails the step with its path, and the work is not done again', async () => {
  const { team, said } = await launch([named('a')]);
  const opaque = script(({ self, say }) => self.once('call', () => ({ said: say('ran'), client: new WeakMap() })));
  expect((await refusal(team.ask('a', 'run.async', opaque))).message).toContain('result.client');
  expect(said()).toEqual(['a ran']);
});

test('a publish or send with a known key adds nothing, at once, later, or after a reopening', async () => {
  const dir = tempDir();
  const first = await launch([named('a')], { dir });
  const publish = (team) => team.publish('note', { n: 1, by: 'x' }, { idempotencyKey: 'order-1' });
  const send = (team) => team.send('a', 'note', { n: 3 }, { idempotencyKey: 'order-2' });
  const [event, same, , sent] = await Promise.all([
    publish(first.team),
    publish(first.team),
    first.team.publish('note', { n: 2 }),
    send(first.team),
  ]);
  expect([same, await publish(first.team)]).toEqual([event, event]);
  await first.team.close();
  const { team, notes } = await launch([named('a')], { dir });
  expect(await team.publish('note', { by: 'x', n: 1 }, { idempotencyKey: 'order-1' })).toEqual(event);
  expect(await notes('a')).toEqual([1, 2, 3]);
  await team.remove('a');
  expect(await send(team)).toEqual(sent);
  expect((await refusal(team.publish('note', { n: 9 }, { idempotencyKey: 'order-1' }))).code).toBe('KEY_REUSED');
});
