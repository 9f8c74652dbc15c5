import { expect, test } from 'vitest';
import { typed } from './fixtures/handlers.js';
import { gate, launch, named, refusal, script } from './harness.js';

const replyAfter = (path) =>
  script(async ({ self, waitFor, args, say }) => {
    say('asked');
    await waitFor(args);
    self.reply('answer');
  }, path);

test('an ask is answered after its agent has been killed and restarted', async () => {
  const { team, hears } = await launch([named('a')]);
  const go = gate();
  const answer = team.ask('a', 'run.async', replyAfter(go.path));
  await hears('a asked');
  await team.kill('a');
  go.open();
  expect(await answer).toBe('answer');
});

test.each([
  ['stop', 'AGENT_UNAVAILABLE'],
  ['remove', 'AGENT_LEFT'],
])('an ask fails with the reason when its agent meets a %s', async (operation, code) => {
  const { team, hears } = await launch([named('a')]);
  const answer = refusal(team.ask('a', 'run.async', replyAfter(gate().path)));
  await hears('a asked');
  await team[operation]('a');
  expect((await answer).code).toBe(code);
});

test('an ask fails at once if nothing handles it, its handler keeps throwing, or the agent is stopped', async () => {
  const { team } = await launch([named('a')]);
  expect((await refusal(team.ask('a', 'puzzle'))).code).toBe('UNHANDLED');
  const failed = await refusal(
    team.ask(
      'a',
      'run',
      script(() => JSON.parse('{')),
    ),
  );
  expect(failed).toMatchObject({ code: 'STEP_FAILED', cause: { name: 'SyntaxError' } });
  await team.stop('a');
  expect((await refusal(team.ask('a', 'get'))).message).toContain('"a" is stopped');
});

test('an ignored ask fails at its deadline, and a later reply becomes a dead letter', async () => {
  const { team, until } = await launch([named('a')]);
  const keep = script(({ event, state }) => void state.notes.push(event.replyTo));
  expect((await refusal(team.ask('a', 'run', keep, { timeoutMs: 20 }))).code).toBe('ASK_TIMEOUT');
  await team.send(
    'a',
    'run',
    script(({ state, self }) => self.reply('late', { to: state.notes[0] })),
  );
  expect((await until('troupe.dead-letter')).data).toMatchObject({ code: 'NOBODY_WAITING', event: { data: 'late' } });
});

test('`replyTo` can be stored, and answered in a later step after a restart', async () => {
  const { team } = await launch([named('a')]);
  const answer = team.ask(
    'a',
    'run',
    script(({ event, state }) => void state.notes.push(event.replyTo)),
  );
  await team.idle();
  await team.kill('a');
  await team.send(
    'a',
    'run',
    script(({ state, self }) => self.reply('at last', { to: state.notes[0] })),
  );
  expect(await answer).toBe('at last');
});

test("the caller's signal ends an ask, and so does the team's closing", async () => {
  const { team } = await launch([named('a')]);
  await team.pause('a');
  const controller = new AbortController();
  const aborted = refusal(team.ask('a', 'get', {}, { signal: controller.signal }));
  const closed = refusal(team.ask('a', 'get'));
  controller.abort();
  expect((await aborted).code).toBe('ABORTED');
  await team.close();
  expect((await closed).code).toBe('TEAM_CLOSED');
});

test('a reply that breaks its schema fails the ask with the path', async () => {
  const { team } = await launch([typed]);
  const error = await refusal(team.ask('typed', 'double', { raw: 'many' }));
  expect(error).toMatchObject({ code: 'INVALID_REPLY', message: expect.stringContaining('data.value') });
});

test('the ask that closes a circle fails at once and names the circle', async () => {
  const { team } = await launch([named('a'), named('b'), named('c')]);
  const pass = async ({ self, event, args: [next, ...rest] }) => {
    const answer = self.ask(next, 'run.async', { source: event.data.source, args: rest });
    self.reply(await answer.catch(({ code, message }) => ({ code, message })));
  };
  const error = await team.ask('a', 'run.async', script(pass, ['b', 'c', 'a']));
  expect(error).toMatchObject({ code: 'ASK_CIRCLE', message: expect.stringContaining('c -> a -> b -> c') });
  expect((await team.ask('a', 'run.async', script(pass, ['a']))).message).toContain('a -> a');
});

test('asking an agent that the same step has sent to throws', async () => {
  const { team } = await launch([named('a'), named('b')]);
  const overtake = script(async ({ self }) => {
    self.send('b', 'note');
    self.reply(await self.ask('b', 'get').catch(({ code }) => code));
  });
  expect(await team.ask('a', 'run.async', overtake)).toBe('ASK_AFTER_SEND');
});

test.each(['run', 'run.async'])('an ask from %s never overtakes what earlier steps sent', async (type) => {
  const { team } = await launch([named('a'), named('b')]);
  const sent = team.send(
    'a',
    'run',
    script(({ self }) => self.send('b', 'note', { n: 1 })),
  );
  const relay = script(({ self }) => self.ask('b', 'get').then(self.reply));
  expect((await Promise.all([sent, team.ask('a', type, relay)]))[1]).toEqual({ notes: [1] });
});

test('a step that runs again gets the recorded answers, and does not ask or spawn twice', async () => {
  const { team, notes, said } = await launch([named('a'), named('b')]);
  const go = gate();
  const step = script(async ({ self, puppet, waitFor, args, say }) => {
    const count = { source: '({ state, self }) => self.reply(state.notes.push(0))' };
    const answers = [await self.ask('b', 'run', count), await self.ask('b', 'run', count), await self.spawn(puppet)];
    say('called');
    await waitFor(args);
    self.reply(answers);
  }, go.path);
  const answer = team.ask('a', 'run.async', step);
  await expect.poll(said).toHaveLength(1);
  await team.kill('a');
  await expect.poll(said).toHaveLength(2);
  go.open();
  expect(await answer).toEqual([1, 2, { name: 'puppet' }]);
  expect(await notes('b')).toHaveLength(2);
  expect(await team.agents()).toHaveLength(3);
});

test('`idle` does not wait for an agent that waits on a paused one', async () => {
  const { team, info } = await launch([named('a'), named('b')]);
  await team.pause('b');
  const answer = team.ask(
    'a',
    'run.async',
    script(async ({ self }) => self.reply(await self.ask('b', 'get'))),
  );
  await team.idle();
  expect((await info('b')).mailbox).toBe(1);
  await team.resume('b');
  expect(await answer).toEqual({ notes: [] });
});
