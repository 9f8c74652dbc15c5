import { defineTeam } from 'troupe';
import { testTeam } from 'troupe/testing';
import { expect, onTestFinished, test } from 'vitest';
import { forgetful } from './agents.js';
import { strictModel } from './harness.js';

test('work that waits for a budget goes on by itself at each renewal, and no sooner', async () => {
  const model = await strictModel(() => 'Seen.');
  const definition = defineTeam({ name: 'test', children: [forgetful], budget: { turns: 1, per: 'hour' } });
  const team = await testTeam(definition, { model, clock: 'simulated', log: { level: 'error' } });
  onTestFinished(() => team.close());
  for (let n = 0; n < 3; n++) await team.publish('answer.given', { n });
  const { renewsAt } = (await team.waitFor('troupe.budget.spent')).data;
  const requests = [];
  for (const ms of [renewsAt - team.clock.now() - 1, 1, 3_600_000]) {
    await team.clock.advance(ms);
    requests.push(model.requests.length);
  }
  expect(requests).toEqual([1, 2, 3]);
});
