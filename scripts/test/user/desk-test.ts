import { type ModelResponse, scriptedModel, type TestTeamOptions, testTeam } from 'troupe/testing';
import desk, { type Orders } from './desk.js';

const DAY = 86_400_000;

const calls: ModelResponse = {
  calls: [
    { name: 'lookUp', input: { id: 'A1' } },
    { name: 'notify', input: { name: 'Dana' } },
  ],
};

async function main(): Promise<void> {
  const found: string[] = [];
  const notified: string[] = [];
  const orders: Orders = {
    async find(id) {
      found.push(id);
      return { total: 40 };
    },
  };
  const model = await scriptedModel({
    clerk: [
      calls,
      ({ results }) => ({
        calls: [{ name: 'publish_ticket_priced', input: { total: Number(results[0]?.text.match(/\d+/)) } }],
      }),
      'Done.',
    ],
  });
  const team = await testTeam(desk, {
    model,
    clock: 'simulated',
    timeoutMs: 60_000,
    resources: { clerk: orders },
    tools: { clerk: { notify: ({ name }) => notified.push(name) } },
    stubs: {
      chaser: {
        'ticket.priced': ({ event, self }) => self.after(DAY, 'day.passed', { total: event.data.total.valueOf() }),
        'day.passed': ({ event, self }) => self.publish('ticket.overdue', event.data),
      },
    },
  });
  const opened = await team.publish('ticket.opened', { order: 'A1' });
  await team.clock.advance(DAY);
  const { data, time } = await team.waitFor('ticket.overdue', { where: ({ data }) => data.total > 0 });
  console.log(
    JSON.stringify({ total: data.total satisfies number, found, notified, overdueAfterMs: time - opened.time }),
  );
  await team.close();
  await model.close();
}

/** It is only compiled. */
export async function mistakes(): Promise<void> {
  const team = await testTeam(desk, {
    stubs: {
      chaser: {
        // @ts-expect-error: the event has no such field
        'ticket.priced': ({ event }) => event.data.price,
        // @ts-expect-error: the total is a number
        'day.passed': ({ self }) => self.publish('ticket.overdue', { total: 'forty' }),
      },
    },
  });
  // @ts-expect-error: the event has no such field
  (await team.waitFor('ticket.priced')).data.price;
  // @ts-expect-error: a Claude agent answers with `text`
  (await team.ask('clerk', 'message', { text: 'Hello.' })).txt;
  // @ts-expect-error: there is no such clock
  ({ clock: 'fake' }) satisfies TestTeamOptions;
  // @ts-expect-error: a reply has `calls`
  await scriptedModel([{ call: { name: 'lookUp' } }]);
}

void main();
