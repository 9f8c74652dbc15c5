import { expect, test } from 'vitest';
import { launch, refusal, tempDir } from './harness.js';

const publishAll = (team, numbers) => Promise.all(numbers.map((n) => team.publish('note', { n })));

test('a durable subscription resumes after the last event that its listener finished', async () => {
  const dir = tempDir();
  const got = [];
  const first = await launch([], { dir });
  await publishAll(first.team, [0]);
  first.team.subscribe('note', ({ data }) => (got.push(data.n) === 2 ? new Promise(() => {}) : undefined), {
    durable: 'saver',
  });
  await publishAll(first.team, [1, 2, 3]);
  await first.team.close({ drainMs: 0 });

  const unheard = await launch([], { dir });
  await publishAll(unheard.team, [4]);
  await unheard.team.idle();
  await unheard.team.close();

  const { team } = await launch([], { dir });
  team.subscribe('note', ({ data }) => got.push(data.n), { durable: 'saver' });
  await team.idle();
  expect(got).toEqual([1, 2, 2, 3, 4]);
});

test('a durable listener that throws gets the same event until it has finished it', async () => {
  const { team } = await launch([]);
  const got = [];
  team.subscribe('note', async ({ data }) => expect(got.push(data.n)).toBeGreaterThan(2), { durable: 'saver' });
  await publishAll(team, [1, 2]);
  await expect.poll(() => got).toEqual([1, 1, 1, 2]);
});

test('unsubscribing keeps the place, even from within the listener, and `drop` gives it up', async () => {
  const { team } = await launch([]);
  const got = [];
  const takeOne = () => {
    const unsubscribe = team.subscribe('note', ({ data }) => unsubscribe(void got.push(data.n)), { durable: 'saver' });
    return unsubscribe;
  };
  takeOne();
  await publishAll(team, [1, 2, 3]);
  await team.idle();
  const unsubscribe = takeOne();
  await team.idle();
  unsubscribe({ drop: true });
  takeOne();
  await publishAll(team, [4]);
  await team.idle();
  expect(got).toEqual([1, 2, 4]);
});

test('a durable name has one listener and one pattern', async () => {
  const { team } = await launch([]);
  const subscribe = async (pattern) => team.subscribe(pattern, () => {}, { durable: 'saver' });
  const unsubscribe = await subscribe('note');
  expect((await refusal(subscribe('note'))).code).toBe('NAME_TAKEN');
  unsubscribe();
  expect((await refusal(subscribe('other'))).message).toContain('is for "note"');
});

test('a subscription to an event that the runtime does not have is refused with the nearest one', async () => {
  const { team } = await launch([]);
  expect(() => team.subscribe('troupe.decison.requested', () => {})).toThrow('nearest is "troupe.decision.requested"');
});
