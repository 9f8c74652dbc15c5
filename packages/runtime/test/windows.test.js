import { expect, test } from 'vitest';
import { eager, quick, second, timed } from './fixtures/handlers.js';
import { gate, launch, named, script, tempDir } from './harness.js';

const typesOf = (events) => events.map(({ type }) => type);

test('a window waits out its time, and holds what followed from its trigger however indirectly', async () => {
  const { team, until } = await launch([timed, quick, second]);
  const trigger = await team.publish('answer');
  const { data } = await until('result');
  expect(data).toMatchObject({ trigger, missing: [], late: [], latest: { quick: { type: 'seen.first' } } });
  expect(typesOf(data.arrived)).toEqual(['seen.first', 'seen.second']);
  expect((await until('troupe.window.closed')).time).toBeGreaterThanOrEqual(trigger.time + 1500);
});

test('a slow observer is missing from its window, and late in the next', async () => {
  const { team, until } = await launch([timed, quick, second]);
  const slow = gate();
  await team.publish('answer', { id: 1, gate: slow.path });
  expect((await until('result')).data.missing).toEqual(['second']);
  await team.publish('answer', { id: 2 });
  slow.open();
  const { late, arrived } = (await until('result', 2)).data;
  expect(late).toMatchObject([{ type: 'seen.second', data: { id: 1 } }]);
  expect(arrived.map(({ data }) => data.id)).toEqual([2, 2]);
});

test('overlapping windows keep their own observations, and share one that has no trigger among its causes', async () => {
  const { team, dataOf } = await launch([eager, quick, second]);
  await Promise.all([
    team.publish('answer', { id: 1 }),
    team.publish('answer', { id: 2 }),
    team.publish('seen.clock', { id: 0 }),
  ]);
  await team.idle();
  expect(dataOf('result').map(({ arrived }) => arrived.map(({ data }) => data.id))).toEqual([
    [0, 1, 1],
    [0, 2, 2],
  ]);
});

test("the owner's own event opens a window, and a paused or restarted owner gets the same result", async () => {
  const { team, until, dataOf } = await launch([eager, quick, second, named('a')]);
  await team.pause('quick');
  await team.send(
    'eager',
    'run',
    script(({ self }) => self.publish('answer')),
  );
  await until('answer');
  await team.kill('eager');
  await team.pause('eager');
  await team.resume('quick');
  const closed = await until('troupe.window.closed');
  await team.resume('eager');
  await team.idle();
  expect(dataOf('result')).toEqual([closed.data]);
  expect(closed.data.trigger.source).toBe('eager');
});

test('a window that is open when the team closes goes on when it reopens', async () => {
  const dir = tempDir();
  const first = await launch([eager, quick, second], { dir });
  await first.team.pause('second');
  await first.team.publish('answer');
  await first.until('seen.first');
  await first.team.close();
  const { team, until } = await launch([eager, quick, second], { dir });
  await team.resume('second');
  expect(typesOf((await until('result')).data.arrived)).toEqual(['seen.first', 'seen.second']);
});
