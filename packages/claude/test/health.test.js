import { defineTeam, supervisor } from 'troupe';
import { testTeam } from 'troupe/testing';
import { expect, onTestFinished, test } from 'vitest';
import { clerk, thrifty } from './agents.js';
import { containing, launchWith, strictModel } from './harness.js';

const WELL = { ok: true, problems: [] };

test.each([
  ['team', 'test', {}],
  ['supervisor', 'office', { name: 'office' }],
  ['agent', 'clerk', { name: 'clerk' }],
])('the spent budget of a %s is named before any work waits for it, until it is raised', async (scope, name, of) => {
  const { team, chat } = await launchWith([supervisor({ name: 'office', children: [clerk] })], () => 'Yes.');
  await team.setBudget({ turns: 1 }, of);
  expect(await team.health()).toEqual(WELL);
  await chat('clerk', 'Go.');
  const message = containing(`${scope} "${name}" is spent (turns: 1)`);
  expect(await team.health()).toEqual({ ok: false, problems: [{ kind: 'budget-spent', scope, name, message }] });
  await team.setBudget({ turns: 2 }, of);
  expect(await team.health()).toEqual(WELL);
});

test("a conversation's budget is named only while a turn waits for it", async () => {
  const { team, chat, until } = await launchWith([thrifty], () => 'Yes.');
  await chat('thrifty', 'one', { ticket: 'a' });
  expect(await team.health()).toEqual(WELL);
  const second = chat('thrifty', 'two', { ticket: 'a' });
  await until('troupe.budget.spent');
  const whom = { scope: 'conversation', name: 'thrifty', conversation: 'a' };
  await expect.poll(team.health).toEqual({
    ok: false,
    problems: [{ kind: 'budget-spent', ...whom, message: containing('conversation "a" of "thrifty"') }],
  });
  await team.setBudget({ turns: 2 }, { name: 'thrifty', conversation: 'a' });
  await second;
  expect(await team.health()).toEqual(WELL);
});

test('a budget that renews says when, and is then no problem', async () => {
  const team = await testTeam(defineTeam({ name: 'test', children: [clerk] }), {
    model: await strictModel(() => 'Yes.'),
    budget: { turns: 1, per: 'day' },
    clock: { start: Date.UTC(2030, 0, 1, 23) },
  });
  onTestFinished(() => team.close());
  await team.ask('clerk', 'message', { text: 'Go.' });
  expect((await team.health()).problems).toMatchObject([{ message: containing('renews at 2030-01-02T00:00') }]);
  await team.clock.advance(3_600_000);
  expect(await team.health()).toEqual(WELL);
});
