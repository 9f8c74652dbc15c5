import { defineTeam } from 'troupe';
import { serveA2A } from 'troupe/a2a';
import { testTeam } from 'troupe/testing';
import { expect, onTestFinished, test } from 'vitest';
import { refusal } from '../../../runtime/test/harness.js';
import { clerk } from './agents.js';
import { noteOf, sdkClient, stateOf, TOKEN } from './serving.js';

const HOUR = 3_600_000;
const caller = sdkClient();

async function onClock(options) {
  const team = await testTeam(defineTeam({ name: 'test', children: [clerk] }), {
    clock: 'simulated',
    log: { level: 'silent' },
  });
  onTestFinished(() => team.close());
  const server = await serveA2A(team, { agents: ['clerk'], token: TOKEN, ...options });
  return { team, client: caller(server.urlOf('clerk')) };
}

test('a task that is not answered fails at its deadline, and its caller is present until then', async () => {
  const { team, client } = await onClock({ timeoutMs: 5000 });
  const { id } = await client.begin('ignore');
  await team.clock.advance(4999);
  expect(stateOf(await client.get(id))).toBe('working');
  await team.clock.advance(60_000);
  const task = await client.get(id);
  expect([stateOf(task), noteOf(task)]).toEqual(['failed', '"clerk" did not answer in time.']);
  expect(await team.meters()).toMatchObject([{ name: 'a2a', presentMs: 5000 }]);
});

test('a question waits a day for its answer, and a task that has ended is kept for a week', async () => {
  const { team, client } = await onClock();
  const [done, asking] = [await client.send('Hello', { messageId: 'old' }), await client.send('order tea')];
  await team.clock.advance(23 * HOUR);
  expect(stateOf(await client.get(asking.id))).toBe('input_required');
  await team.clock.advance(2 * HOUR);
  expect(noteOf(await client.get(asking.id))).toMatch(/waited too long/);
  await team.clock.advance((7 * 24 - 26) * HOUR);
  expect(await client.get(done.id)).toEqual(done);
  await team.clock.advance(2 * HOUR);
  expect((await refusal(client.get(done.id))).name).toBe('TaskNotFoundError');
  expect((await client.list()).tasks.map(({ id }) => id)).toEqual([asking.id]);
  expect((await client.send('Hello', { messageId: 'old' })).id).not.toBe(done.id);
});
