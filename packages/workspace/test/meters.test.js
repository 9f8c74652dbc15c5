import { scriptedModel } from 'troupe/testing';
import { expect, onTestFinished, test } from 'vitest';
import { puppet } from '../../runtime/test/fixtures/puppet.js';
import { hand, teller } from './agents.js';
import { claimAndComplete, expectRefused, HOUR, member, script, simulate, task, tempDir } from './harness.js';

const DAY = 24 * HOUR;
const START = Date.parse('2026-03-30T22:00:00Z');

const chatter = ({ self, args }) => {
  for (let n = 0; n < args; n++) self.publish('chat', { n });
};

async function hosting(options, quota, input) {
  const site = await simulate(['local'], { start: START, ...options });
  const { team } = site;
  if (!(await team.agents()).some(({ name }) => name === 'guest'))
    await team.invite(hand, { name: 'guest', quota, input });
  return {
    ...site,
    meter: async (days) => (await team.meters(days)).find(({ name }) => name === 'guest'),
    status: async (name = 'guest') => (await team.agents()).find((agent) => agent.name === name).status,
    async chat(name, count) {
      await site.run(name, chatter, count);
      await team.idle();
    },
  };
}

test("a guest's time, tasks and messages are counted, and the team's own agents have no meter", async () => {
  const { team, board, chat, advance, as } = await hosting({}, undefined, { ready: script(claimAndComplete) });
  await board.addTask(task('a'));
  await chat('guest', 3);
  await chat('local', 5);
  await as('guest').tasks();
  await advance(90_000);
  expect(await team.meters()).toEqual([
    { name: 'guest', kind: 'guest', from: expect.any(String), presentMs: 90_000, tasks: 1, messages: 4, tokens: 0 },
  ]);
});

test('no time is counted while a guest is paused or stopped, or after it has left', async () => {
  const { team, advance, meter } = await hosting();
  for (const change of ['pause', 'resume', 'stop', 'restart', 'remove']) {
    await advance(1000);
    await team[change]('guest');
  }
  await advance(HOUR);
  expect((await meter()).presentMs).toBe(3000);
});

test('an agent that takes the name of a guest who has left is not counted as that guest', async () => {
  const { team, chat, meter } = await hosting();
  await chat('guest', 1);
  await team.remove('guest');
  await team.spawn(hand, { name: 'guest' });
  await chat('guest', 5);
  expect((await meter()).messages).toBe(1);
});

test('the days are told apart, in UTC', async () => {
  const { team, chat, advance, meter } = await hosting();
  await chat('guest', 1);
  await advance(2 * HOUR + 60_000);
  await chat('guest', 2);
  await team.pause('guest');
  await advance(DAY);
  await team.resume('guest');
  await chat('guest', 4);
  expect(await meter({ until: '2026-03-30' })).toMatchObject({ messages: 1, presentMs: 2 * HOUR });
  expect(await meter({ since: '2026-03-31', until: '2026-03-31' })).toMatchObject({ messages: 2, presentMs: 60_000 });
  expect(await meter({ since: '2026-04-01' })).toMatchObject({ messages: 4, presentMs: 0 });
  expect(await meter({ since: '2026-04-02' })).toMatchObject({ messages: 0 });
  expect(await meter()).toMatchObject({ messages: 7 });
  await expectRefused(team.meters({ since: '31/03/2026' }), 'a day such as', 'INVALID_OPTIONS');
  await expectRefused(team.meters({ since: '2026-04-02', until: '2026-04-01' }), 'is after', 'INVALID_OPTIONS');
});

test('a guest at its quota is paused with its mail kept, until the quota renews', async () => {
  const { team, chat, advance, seen, status, meter } = await hosting({}, { messages: 2, per: 'hour' });
  await chat('guest', 2);
  await chat('guest', 1);
  await team.resume('guest');
  await team.idle();
  expect(await status()).toBe('paused');
  expect(seen('troupe.quota.reached').map(({ data }) => data)).toEqual([
    { name: 'guest', reached: 'messages', quota: { messages: 2, per: 'hour' }, renewsAt: START + HOUR },
  ]);
  expect(seen('chat')).toHaveLength(2);
  await advance(HOUR);
  expect(await status()).toBe('running');
  expect(await meter()).toMatchObject({ messages: 3, quota: { used: { messages: 1 } } });
});

test('a quota of time ends to the millisecond, and raising it lets the guest go on', async () => {
  const { team, advance, status, meter } = await hosting({}, { presentMs: 90_500 });
  await advance(HOUR);
  expect([await status(), (await meter()).presentMs]).toEqual(['paused', 90_500]);
  await team.setQuota('guest', { presentMs: 100_000 });
  await advance(HOUR);
  expect([await status(), (await meter()).presentMs]).toEqual(['paused', 100_000]);
  await expectRefused(team.setQuota('local', {}), 'no guest or caller named "local"', 'UNKNOWN_AGENT');
  await expectRefused(team.setQuota('guest', { hours: 1 }), 'hours', 'INVALID_OPTIONS');
});

test("what a guest's spawns do is its own, and they are paused with it", async () => {
  const { team, run, chat, status, meter } = await hosting({}, { messages: 3 });
  await run('guest', ({ self, hand }) => self.spawn(hand, { name: 'helper' }));
  await team.idle();
  await chat('helper', 3);
  expect([await status(), await status('helper'), (await meter()).messages]).toEqual(['paused', 'paused', 3]);
  await team.setQuota('guest', {});
  await team.idle();
  expect([await status(), await status('helper')]).toEqual(['running', 'running']);
});

test("a Claude guest's tokens are those of its own model calls", async () => {
  const model = await scriptedModel(() => 'Done.');
  onTestFinished(() => model.close());
  const { team } = await simulate([member('local'), teller], { model });
  await team.invite(teller, { name: 'guest' });
  for (const name of ['guest', 'teller', 'guest']) await team.ask(name, 'message', { text: 'Go.' });
  const [{ tokens }] = await team.meters();
  expect(tokens).toBeGreaterThan(0);
  expect(tokens).toBe((await team.usage()).agents.guest.tokens);
});

test('figures and quotas outlast a restart, and the time between is not counted', async () => {
  const dir = tempDir();
  const first = await hosting({ dir }, { messages: 100 });
  await first.team.setQuota('guest', { messages: 2, per: 'day' });
  await first.advance(1500);
  await first.chat('guest', 2);
  await first.team.close();

  const second = await hosting({ dir, start: START + HOUR });
  expect(await second.status()).toBe('paused');
  await second.team.close();

  const third = await hosting({ dir, start: START + DAY });
  await third.advance(500);
  expect(await third.status()).toBe('running');
  expect(await third.meter()).toMatchObject({ presentMs: 2000, messages: 2, quota: { messages: 2, per: 'day' } });
  await third.team.setQuota('guest', null);
  expect((await third.meter()).quota.messages).toBe(100);
});

test('a replacement from elsewhere has a meter of its own, and the quota of the one before it is over', async () => {
  const { team, chat, advance, status } = await hosting({}, { messages: 2 });
  await advance(1000);
  await chat('guest', 2);
  expect(await status()).toBe('paused');
  await team.invite(puppet, { replace: 'guest', quota: { messages: 5 } });
  await advance(500);
  await chat('guest', 3);
  expect(await status()).toBe('running');
  const [former, newcomer] = await team.meters();
  expect(former).toMatchObject({ name: 'guest', presentMs: 1000, messages: 2 });
  expect(former.quota).toBeUndefined();
  expect(newcomer).toMatchObject({ name: 'guest', presentMs: 500, messages: 3, quota: { messages: 5 } });
});

test('a quota of time is announced in the units that people use', async () => {
  const { team, advance } = await hosting({}, { presentMs: 90_000 });
  await advance(90_000);
  expect((await team.agents()).at(-1).reason).toContain('its quota of 90 s present.');
});

test('a guest does not escape its quota by being replaced with itself, or by leaving and coming back', async () => {
  const quota = { messages: 2 };
  const { team, chat, status, meter } = await hosting({}, quota);
  await chat('guest', 2);
  await team.invite(hand, { replace: 'guest', quota });
  expect(await status()).toBe('paused');
  await team.remove('guest');
  await team.invite(hand, { name: 'guest', quota });
  await chat('guest', 1);
  expect([await status(), (await meter()).messages]).toEqual(['paused', 2]);
  await team.setQuota('guest', { messages: 10 });
  await team.idle();
  expect([await status(), (await meter()).messages]).toEqual(['running', 3]);
});
