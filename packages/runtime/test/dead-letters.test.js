import { expect, test } from 'vitest';
import { puppet } from './fixtures/puppet.js';
import { gate, launch, named, refusal, script, tempDir } from './harness.js';

test('a dead letter outlasts a reopening, and its retry goes only to the agent that failed on it', async () => {
  const dir = tempDir();
  const mended = gate();
  const children = [named('a'), named('b')];
  const first = await launch(children, { dir });
  const picky = script(({ self, state, event, isOpen, args }) => {
    if (self.name === 'a' && !isOpen(args)) throw new Error('not yet');
    state.notes.push([event.source, event.to ?? 'all']);
  }, mended.path);
  const event = await first.team.publish('run', picky);
  await first.team.idle();
  await first.team.close();

  mended.open();
  const { team, notes } = await launch(children, { dir });
  const [letter] = await team.deadLetters.list();
  expect(letter).toMatchObject({ agent: 'a', code: 'STEP_FAILED', event, error: { message: 'not yet' } });
  const tries = await Promise.allSettled([team.deadLetters.retry(letter.id), team.deadLetters.retry(letter.id)]);
  expect(tries).toMatchObject([{ status: 'fulfilled' }, { reason: { code: 'UNKNOWN_DEAD_LETTER' } }]);
  expect([await notes('a'), await notes('b')]).toEqual([[['outside', 'all']], [['outside', 'all']]]);
  expect(await team.deadLetters.list()).toEqual([]);
});

test('a retry for an agent that is not there is refused and loses nothing, and can be sent to another', async () => {
  const { team, notes } = await launch([named('a')]);
  await team.send(
    'a',
    'run',
    script(({ self }) => [1, 2].forEach((n) => void self.send('late', 'note', { n }))),
  );
  await team.idle();
  const [one, two] = await team.deadLetters.list();
  expect((await refusal(team.deadLetters.retry(one.id))).code).toBe('UNKNOWN_AGENT');
  await team.deadLetters.retry(two.id, { to: 'a' });
  await team.spawn(puppet, { name: 'late' });
  await team.deadLetters.retry(one.id);
  expect([await notes('late'), await notes('a')]).toEqual([[1], [2]]);
});

test('dead letters are listed a page at a time, and one that is dropped is gone', async () => {
  const { team } = await launch([named('a')]);
  for (const n of [1, 2, 3, 4]) await team.send('a', 'puzzle', n);
  await team.idle();
  const [one, two] = await team.deadLetters.list({ limit: 2 });
  const dataOf = async (options) => (await team.deadLetters.list(options)).map(({ event }) => event.data);
  expect(await dataOf({ after: two.id })).toEqual([3, 4]);
  await team.deadLetters.drop(one.id);
  expect(await dataOf()).toEqual([2, 3, 4]);
  for (const id of [one.id, 'first', undefined]) {
    expect((await refusal(team.deadLetters.drop(id))).code).toBe('UNKNOWN_DEAD_LETTER');
  }
});
