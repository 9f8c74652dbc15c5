import { supervisor } from 'troupe';
import { expect, test } from 'vitest';
import { clerk, forgetful, thrifty } from './agents.js';
import { calling, containing, launchWith, refusal, tempDir } from './harness.js';

const costing = (input, output, more) => () => ({
  text: 'Yes.',
  usage: { input, output, cacheRead: 0, cacheWrite: 0, ...more },
});

test('a spent budget pauses the work with one event, also across a reopening, and raising it resumes', async () => {
  const options = { dir: tempDir(), budget: { tokens: 1000 } };
  const before = await launchWith([forgetful], costing(500, 100), options);
  for (let n = 0; n < 4; n++) {
    await before.team.publish('answer.given', { n });
    await before.team.idle();
  }
  expect(before.dataOf('troupe.budget.spent')).toMatchObject([
    { scope: 'team', reached: 'tokens', spent: { tokens: 1200 } },
  ]);
  await before.team.close();
  const { team, model } = await launchWith([forgetful], before.model, options);
  await team.idle();
  expect(model.requests).toHaveLength(2);
  await team.setBudget({ tokens: 100_000 });
  await team.idle();
  expect(model.requests).toHaveLength(4);
  expect(await team.deadLetters.list()).toEqual([]);
  await team.close();

  const raised = await launchWith([forgetful], model, options);
  expect((await raised.team.usage()).budgets).toMatchObject([
    { budget: { tokens: 100_000 }, spent: { tokens: 2400, turns: 4 } },
  ]);
  await raised.team.close();
  const recoded = await launchWith([forgetful], model, { ...options, budget: { tokens: 5000 } });
  expect((await recoded.team.usage()).budgets).toMatchObject([{ budget: { tokens: 5000 } }]);
});

test('requests in flight count, so a crowd passes a budget by one request at most', async () => {
  const { team, model } = await launchWith([forgetful], costing(1000, 9000), { budget: { tokens: 45_000 } });
  await Promise.all(Array.from({ length: 30 }, () => team.publish('answer.given', {})));
  await team.idle();
  expect(model.requests).toHaveLength(5);
});

test('a turn that runs out between two requests goes on from there', async () => {
  const usage = { input: 600, output: 0 };
  const { team, chat, until, said } = await launchWith(
    [clerk],
    [{ ...calling('lookUp', { word: 'IT' }), usage }, 'Found.'],
    { budget: { tokens: 500 } },
  );
  const answer = chat('clerk', 'Go.');
  await until('troupe.budget.spent');
  await team.setBudget({});
  expect(await answer).toBe('Found.');
  expect(said()).toEqual(['clerk looked up IT']);
});

test("a conversation's budget holds only that one, and an agent's all of its own", async () => {
  const { team, model, chat, until } = await launchWith([thrifty, clerk], () => 'Yes.');
  await chat('thrifty', 'one', { ticket: 'a' });
  const second = chat('thrifty', 'two', { ticket: 'a' });
  expect((await until('troupe.budget.spent')).data).toMatchObject({
    scope: 'conversation',
    name: 'thrifty',
    conversation: 'a',
  });
  await chat('thrifty', 'one', { ticket: 'b' });
  await team.setBudget({ turns: 2 }, { name: 'thrifty', conversation: 'a' });
  await second;
  await team.send('thrifty', 'message', { text: 'one', ticket: 'c' });
  expect((await until('troupe.budget.spent', 2)).data).toMatchObject({
    scope: 'agent',
    name: 'thrifty',
    reached: 'turns',
  });
  await chat('clerk', 'And you?');
  expect(model.requests).toHaveLength(4);
});

test("a supervisor's budget in money binds all below it, by prices that can be overridden", async () => {
  const panel = supervisor({ name: 'panel', budget: { usd: 3 }, children: [clerk, forgetful] });
  const prices = { 'claude-haiku-5-5': { input: 1000, output: 2000 } };
  const script = costing(500, 250, { cacheRead: 5000, cacheWrite: 400 });
  const { team, chat, until } = await launchWith([panel, { agent: clerk, name: 'free' }], script, {
    anthropic: { prices },
  });
  await chat('clerk', 'one');
  await chat('forgetful', 'two');
  await team.send('clerk', 'message', { text: 'three' });
  expect((await until('troupe.budget.spent')).data).toMatchObject({
    scope: 'supervisor',
    name: 'panel',
    reached: 'usd',
    spent: { usd: 4 },
  });
  await chat('free', 'four');
  expect((await team.usage()).agents.free).toEqual({
    tokens: 6150,
    input: 500,
    output: 250,
    cacheRead: 5000,
    cacheWrite: 400,
    requests: 1,
    turns: 1,
    usd: 2,
    unpricedTokens: 0,
  });
});

test('a budget in money refuses a model with no price, and says where to give one', async () => {
  const { team, model, chat } = await launchWith([clerk], ['Never.'], { budget: { usd: 1 } });
  await team.configure('clerk', { model: 'claude-next' });
  expect((await refusal(chat('clerk', 'Go.'))).message).toContain('anthropic.prices["claude-next"]');
  expect(model.requests).toEqual([]);
});

test('a team with no budget has one all the same', async () => {
  const { team, chat, until } = await launchWith([forgetful], costing(60_000_000, 40_000_000));
  await chat('forgetful', 'one');
  await team.publish('answer.given', {});
  expect((await until('troupe.budget.spent')).data).toMatchObject({
    budget: { per: 'day' },
    renewsAt: expect.any(Number),
  });
});

test('a budget that makes no sense, or is for nobody, is refused', async () => {
  const { team } = await launchWith([clerk], []);
  expect(await refusal(team.setBudget({ token: 5 }))).toMatchObject({
    code: 'INVALID_OPTIONS',
    message: containing('"token"'),
  });
  expect((await refusal(team.setBudget({}, { name: 'clark' }))).message).toContain('"clerk"');
});
