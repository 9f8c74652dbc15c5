import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TroupeError } from 'troupe';
import { expect, test } from 'vitest';
import { resourceful, typed } from './fixtures/handlers.js';
import { gate, launch, named, refusal, script, tempDir } from './harness.js';

test('each agent has its own copy of the state, and changes count whether returned or made in place', async () => {
  const { team, notes } = await launch([named('a'), named('b')], { threads: 1 });
  await team.send('a', 'note', { n: 1 });
  await team.send(
    'a',
    'run',
    script(({ state }) => ({ notes: [...state.notes, 2] })),
  );
  expect(await notes('a')).toEqual([1, 2]);
  expect(await notes('b')).toEqual([]);
});

test('an agent takes its next event only when its async handler has ended', async () => {
  const { team, notes, hears, info } = await launch([named('a')]);
  const done = gate();
  const slow = script(async ({ state, waitFor, args, say }) => {
    say('waiting');
    await waitFor(args);
    state.notes.push('slow');
  }, done.path);
  await team.send('a', 'run.async', slow);
  await team.send('a', 'note', { n: 'next' });
  await hears('a waiting');
  expect((await info('a')).mailbox).toBe(2);
  done.open();
  expect(await notes('a')).toEqual(['slow', 'next']);
});

test('`start` runs for a new agent, and not when one resumes', async () => {
  const start = script(({ state }) => void state.notes.push('started'));
  const { team, notes } = await launch([named('a', { input: { start } })]);
  await team.kill('a');
  expect(await notes('a')).toEqual(['started']);
});

test('event data is frozen, and publishing copies it', async () => {
  const { team, dataOf } = await launch([named('a')]);
  const meddle = script(
    ({ self, event }) => {
      const data = { frozen: Object.isFrozen(event.data.args.list) };
      self.publish('copy', data);
      data.frozen = 'changed';
    },
    { list: [] },
  );
  await team.send('a', 'run', meddle);
  await team.idle();
  expect(dataOf('copy')).toEqual([{ frozen: true }]);
});

test('an event that breaks a schema is refused with the path of the field', async () => {
  const { team, notes, dataOf } = await launch([typed, named('a')]);
  const bad = { scores: [{ value: 1 }, { value: 'two' }] };
  for (const call of [team.publish('rated', bad), team.send('typed', 'rated', bad), team.ask('typed', 'rated', bad)]) {
    const error = await refusal(call);
    expect(error).toBeInstanceOf(TroupeError);
    expect(error).toMatchObject({ code: 'INVALID_EVENT', message: expect.stringContaining('data.scores[1].value') });
  }
  await team.send(
    'a',
    'run',
    script(({ self, args }) => self.publish('rated', args), bad),
  );
  await team.publish('rated', { scores: [] });
  await team.idle();
  expect(dataOf('troupe.dead-letter')).toMatchObject([
    { agent: 'typed', code: 'INVALID_EVENT', message: expect.stringContaining('data.scores[1].value') },
  ]);
  expect(await notes('typed')).toEqual([{ scores: [], by: 'nobody' }]);
});

test('input goes through its schema, and bad input stops the team from starting', async () => {
  const { team } = await launch([{ agent: typed, input: { scale: 10 } }]);
  expect(await team.ask('typed', 'double', { value: 2 })).toEqual({ value: 40 });
  expect((await refusal(launch([{ agent: typed, input: { scale: 'big' } }]))).message).toContain('input.scale');
});

test('state keeps Map, Set, Date and BigInt through a restart', async () => {
  const { team } = await launch([named('a')]);
  await team.send(
    'a',
    'run',
    script(() => ({ rich: new Map([[1n, new Set([new Date(5)])]]) })),
  );
  await team.idle();
  await team.kill('a');
  const read = script(({ state, self }) => self.reply([...state.rich.get(1n)][0].getTime()));
  expect(await team.ask('a', 'run', read)).toBe(5);
});

test('state that cannot be stored is refused with its path, and only that step is lost', async () => {
  const { team, notes, dataOf } = await launch([named('a')]);
  const spoil = script(({ state }) => void Object.assign(state, { deep: { socket: new WeakMap() } }));
  await Promise.all([team.send('a', 'note', { n: 1 }), team.send('a', 'run', spoil), team.send('a', 'note', { n: 2 })]);
  expect(await notes('a')).toEqual([1, 2]);
  expect(dataOf('troupe.dead-letter')).toMatchObject([{ message: expect.stringContaining('state.deep.socket') }]);
});

test('resources are opened at every start and closed at every stop, one after the other', async () => {
  const file = join(tempDir(), 'trace');
  const { team } = await launch([{ agent: resourceful, input: { file, id: 1 } }]);
  await team.kill('resourceful');
  const use = script(({ self }) => self.reply(self.resources.client instanceof WeakMap));
  expect(await team.ask('resourceful', 'run', use)).toBe(true);
  await team.close();
  expect(readFileSync(file, 'utf8')).toBe('open 1\nclose 1\nopen 1\nclose 1\n');
});

test('a timer delivers an event to the agent itself, also across a restart', async () => {
  const { team, notes } = await launch([named('a'), named('b')]);
  await team.ask(
    'a',
    'run',
    script(({ self }) => self.reply(self.after(200, 'note', { n: 'rang' }))),
  );
  await team.kill('a');
  await expect.poll(() => notes('a')).toEqual(['rang']);
  expect(await notes('b')).toEqual([]);
});

test('a timer that is replaced or cancelled does not ring, even if its tick is in the mailbox already', async () => {
  const { team, notes, info } = await launch([named('a')]);
  const go = gate();
  const set = script(({ self }) => {
    for (const id of ['replaced', 'cancelled']) self.after(1, 'note', { n: id }, { id });
  });
  const change = script(async ({ self, waitFor, args }) => {
    await waitFor(args);
    self.after(1, 'note', { n: 'new' }, { id: 'replaced' });
    self.cancel('cancelled');
  }, go.path);
  await Promise.all([team.send('a', 'run', set), team.send('a', 'run.async', change)]);
  await expect.poll(async () => (await info('a')).mailbox).toBe(3);
  go.open();
  await expect.poll(() => notes('a')).toEqual(['new']);
});

test('the ticks of `every` do not pile up while the agent is paused', async () => {
  const { team, notes, info } = await launch([named('a'), named('b')]);
  await team.publish(
    'run',
    script(({ self }) => self.every(2, 'note', { n: 0 })),
  );
  await expect.poll(async () => (await notes('a')).length).toBeGreaterThan(2);
  await team.pause('a');
  const before = (await notes('b')).length;
  await expect.poll(async () => (await notes('b')).length).toBeGreaterThan(before + 10);
  expect((await info('a')).mailbox).toBe(1);
});

test('log lines carry the name of the agent, and none is lost when its thread dies', async () => {
  const { team, said } = await launch([named('a', { attempts: 1 })]);
  const lastWords = script(({ say }) => {
    for (let line = 0; line < 100; line++) say(`line ${line}`);
    process.exit(1);
  });
  await team.send('a', 'run', lastWords);
  await team.idle();
  expect(said()).toEqual(Array.from({ length: 100 }, (_, line) => `a line ${line}`));
});

test('a module that defines an agent and starts a team is told what to move', () => {
  const { status, stderr } = spawnSync(process.execPath, [
    fileURLToPath(new URL('fixtures/all-in-one.js', import.meta.url)),
  ]);
  expect(status).toBe(1);
  expect(String(stderr)).toMatch(/all-in-one\.js calls startTeam.*Move the defineAgent calls/);
});

test.each([
  ['an array', ({ state }) => state.notes.sort()],
  ['a Set', ({ state }) => new Set(state.notes).add(2)],
  ['a Map', () => new Map().set('a', 1)],
])('a handler that lets %s slip out in place of its state fails, and the state is kept', async (kind, slip) => {
  const { team, notes } = await launch([named('a', { attempts: 1 })]);
  await team.publish('note', { n: 1 });
  const { cause } = await refusal(team.ask('a', 'run', script(slip)));
  expect(cause).toMatchObject({ code: 'INVALID_STATE', message: expect.stringContaining(`returned ${kind} as`) });
  expect(await notes('a')).toEqual([1]);
});
