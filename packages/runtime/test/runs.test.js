import { expect, test } from 'vitest';
import { lister } from './fixtures/runs.js';
import { launch } from './harness.js';

const numbers = Array.from({ length: 300 }, (_, n) => n);

/** They are published in one turn, so they reach the agent as one run. */
const publishAll = (team, extras) => Promise.all(numbers.map((n) => team.publish('number', { n, ...extras[n] })));

test('a throw in the middle of a run costs that event and no other', async () => {
  const { team, dataOf, until } = await launch([lister]);
  await publishAll(team, { 50: { echoes: true }, 100: { throws: true }, 200: { echoes: true } });
  expect(await team.ask('lister', 'get')).toEqual(numbers.filter((n) => n !== 100));
  await until('echo', 2);
  expect(dataOf('echo')).toEqual([{ n: 50 }, { n: 200 }]);
  expect(await team.deadLetters.list()).toMatchObject([{ event: { data: { n: 100 } } }]);
});

test('a handler that first waits in the middle of a run holds up the rest of it', async () => {
  const { team } = await launch([lister]);
  await publishAll(team, { 100: { waits: true }, 299: { waits: true } });
  expect(await team.ask('lister', 'get')).toEqual(numbers);
});

test('what a step in a run publishes has its own event as the cause', async () => {
  const { team, until } = await launch([lister]);
  const events = await publishAll(team, { 150: { echoes: true } });
  expect((await until('echo')).cause).toBe(events[150].seq);
});

test('an agent that has been idle for long enough to give up its actor goes on with its state', async () => {
  const { team, until, restarts } = await launch([lister]);
  await team.publish('number', { n: 1 });
  await team.publish('rest');
  expect((await until('awake')).data).toEqual({ seen: [1] });
  await team.publish('number', { n: 2 });
  expect(await team.ask('lister', 'get')).toEqual([1, 2]);
  expect(await restarts()).toEqual({ lister: 0 });
});
