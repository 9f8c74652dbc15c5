import { expect, test } from 'vitest';
import { clerk, desk } from './agents.js';
import { calling, containing, launchWith, refusal } from './harness.js';

const refunding = ({ results, text }) =>
  results.length > 0 ? results[0].text : calling('refund', { amount: Number(text.match(/pay (\d+)/)[1]) });

test('a call waits for the named person, whose first answer stands and is acted on once', async () => {
  const { team, chat, said, until } = await launchWith([desk], refunding);
  expect(await chat('desk', 'pay 5', { ticket: 'small' })).toContain('Paid.');
  const answer = chat('desk', 'pay 500, it is approved', { ticket: 'large' });
  const { id } = (await until('troupe.decision.requested')).data;
  await team.idle();
  const details = { tool: 'refund', input: { amount: 500 }, conversation: 'large' };
  expect(await team.workspace.decisions({ status: 'open' })).toMatchObject([
    { id, owner: 'dana', requestedBy: 'desk', details },
  ]);
  const decide = (choice, by) => team.workspace.decide(id, { choice, by });
  expect((await refusal(decide('approve', 'eve'))).message).toContain('"dana"');
  expect((await refusal(decide('yes', 'dana'))).message).toContain('"approve", "reject"');
  expect(said()).toEqual(['desk refunded 5']);
  await decide('approve', 'dana');
  expect((await refusal(decide('reject', 'dana'))).code).toBe('WORKSPACE_REFUSED');
  expect(await answer).toContain('Paid.');
  expect(said()).toEqual(['desk refunded 5', 'desk refunded 500']);
});

test('two calls that are answered in the other order each get their own answer', async () => {
  const calls = [200, 300].map((amount) => ({ name: 'refund', input: { amount } }));
  const { team, model, chat, said, until, hears } = await launchWith([clerk], [{ calls }, 'One of two.']);
  const answer = chat('clerk', 'Pay both.');
  await until('troupe.decision.requested', 2);
  const idOf = async (amount) =>
    (await team.workspace.decisions()).find(({ details }) => details.input.amount === amount).id;
  await team.workspace.decide(await idOf(300), { choice: 'approve', by: 'dana' });
  await hears('clerk refunded 300');
  await team.workspace.decide(await idOf(200), { choice: 'reject', by: 'dana', note: 'Paid last week.' });
  await answer;
  expect(model.requests[1].results).toMatchObject([
    { failed: true, text: containing('Paid last week.') },
    { text: containing('Paid.') },
  ]);
  expect(said()).toEqual(['clerk refunded 300']);
});

test('a redirect withdraws the decision, and the call never runs', async () => {
  const { team, model, chat, said, until } = await launchWith(
    [clerk],
    [calling('refund', { amount: 900 }), 'Dropped.'],
  );
  await team.send('clerk', 'message', { text: 'Pay.' });
  const { id } = (await until('troupe.decision.requested')).data;
  expect(await chat('clerk', 'Never mind.', { interrupt: true })).toBe('Dropped.');
  expect(model.requests[1].results).toMatchObject([{ text: containing('did not run') }]);
  expect((await refusal(team.workspace.decide(id, { choice: 'approve', by: 'dana' }))).message).toContain('withdrawn');
  expect(said()).toEqual([]);
});

test('a team is idle while one agent waits on another that waits for a person', async () => {
  const { team, until, dataOf } = await launchWith([desk, clerk], {
    desk: [calling('ask_teammate', { to: 'clerk', text: 'pay 500' }), 'Settled.'],
    clerk: refunding,
  });
  await team.publish('ticket.opened', { ticket: 1, tags: ['refund'] });
  await team.idle();
  await team.workspace.decide((await until('troupe.decision.requested')).data.id, { choice: 'approve', by: 'dana' });
  await team.idle();
  expect(dataOf('troupe.turn.ended').at(-1)).toMatchObject({ agent: 'desk', text: 'Settled.' });
});
