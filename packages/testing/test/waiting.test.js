import { expect, test } from 'vitest';
import { grader, helper } from './agents.js';
import { launch, refusal } from './harness.js';

test('events holds what was published and sent since the start, in order and frozen', async () => {
  const team = await launch([grader, helper]);
  await team.send('helper', 'help', { with: ['sums'] });
  const own = team.events.filter(({ type }) => !type.startsWith('troupe.'));
  expect(own).toMatchObject([{ type: 'grader.started' }, { type: 'help', to: 'helper' }]);
  expect(Object.isFrozen(own[1].data.with)).toBe(true);
  expect((await team.waitFor('troupe.agent.*')).type).toBe('troupe.agent.joined');
});

test('waitFor gives each event once, whether it is past or still to come', async () => {
  const team = await launch([helper]);
  await team.publish('page.read', { n: 1 });
  const waits = [team.waitFor('page.*'), team.waitFor('page.read'), team.waitFor('*')];
  await team.publish('page.read', { n: 2 });
  await team.publish('page.read', { n: 3 });
  expect((await Promise.all(waits)).map(({ data }) => data.n)).toEqual([1, 2, 3]);
});

test('where picks an event and leaves the others, and its throw rejects the wait', async () => {
  const team = await launch([helper]);
  const second = team.waitFor('page.read', { where: ({ data }) => data.n === 2 });
  const broken = refusal(team.waitFor('page.read', { where: ({ data }) => data.no.such }));
  await team.publish('page.read', { n: 1 });
  await team.publish('page.read', { n: 2 });
  expect([(await second).data.n, (await team.waitFor('page.read')).data.n]).toEqual([2, 1]);
  expect(await broken).toBeInstanceOf(TypeError);
});

test('a wait that times out lists what came, and why it did not count', async () => {
  const team = await launch([helper], { clock: 'simulated' });
  await team.publish('page.read', { n: 1 });
  await team.publish('page.read', { n: 2 });
  await team.send('helper', 'book.shut');
  await team.waitFor('page.read');
  const { code, message } = await refusal(team.waitFor('page.read', { where: () => false, timeoutMs: 1 }));
  expect(code).toBe('WAIT_TIMEOUT');
  expect(message).toContain('{"n":1} (an earlier waitFor took it)');
  expect(message).toContain('{"n":2} (`where` turned it down)');
  expect(message).toMatch(/book\.shut from \S+ to helper/);
  expect(message).toContain('clock.advance');
});

test('a wait that times out shows the failed expectation of a stub', async () => {
  const stub = ({ event }) => expect(event.data.text).toBe('Hope.');
  const team = await launch([grader], { stubs: { grader: stub } });
  await team.publish('answer.given', { text: 'Love.' });
  await team.idle();
  const { message } = await refusal(team.waitFor('observation.grade', { timeoutMs: 1 }));
  expect(message).toContain("expected 'Love.' to be 'Hope.'");
});

test("the team's timeoutMs is the default of its waits", async () => {
  const team = await launch([helper], { timeoutMs: 1 });
  expect((await refusal(team.waitFor('page.read'))).message).toContain('within 1 ms');
});

test('closing the team ends a wait, and leaves past events to be had', async () => {
  const team = await launch([grader]);
  const waiting = refusal(team.waitFor('page.read'));
  await team.close();
  expect(await waiting).toMatchObject({ code: 'TEAM_CLOSED' });
  expect(await refusal(team.waitFor('page.read'))).toMatchObject({ code: 'TEAM_CLOSED' });
  expect((await team.waitFor('grader.started')).source).toBe('grader');
});

test('waitFor refuses a bad pattern and an unknown option', async () => {
  const team = await launch([helper]);
  expect(await refusal(team.waitFor('page*read'))).toMatchObject({ code: 'INVALID_OPTIONS' });
  expect((await refusal(team.waitFor('page.read', { timeout: 1 }))).message).toContain('timeout');
});
