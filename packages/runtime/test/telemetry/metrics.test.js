import { AggregationTemporality } from '@opentelemetry/sdk-metrics';
import { expect, test } from 'vitest';
import { named, script } from '../harness.js';
import { pricer } from './agents.js';
import { meters, quietly } from './sdk.js';

const of = (kind, more) => ({ 'troupe.team.name': 'test', 'troupe.agent.kind': kind, ...more });

test('mailboxes, steps, restarts and dead letters are measured, with no SDK for traces', async () => {
  const read = meters();
  const { team } = await quietly([named('a'), named('b')]);
  team.subscribe('note', () => {}, { durable: 'archive' })();
  await team.pause('a');
  for (const n of [1, 2, 3]) await team.publish('note', { n });
  await team.idle();
  expect(await read('troupe.mailbox.depth')).toEqual([of('a', { value: 3 }), of('b', { value: 0 })]);
  expect(await read('troupe.subscription.depth')).toMatchObject([{ 'troupe.subscription.name': 'archive', value: 3 }]);
  expect(await read('troupe.agents')).toContainEqual(of('a', { 'troupe.agent.status': 'paused', value: 1 }));

  await team.resume('a');
  await team.send(
    'a',
    'run.async',
    script(({ sleep }) => sleep(30)),
  );
  await team.idle();
  expect(await read('troupe.agents')).toContainEqual(of('a', { 'troupe.agent.status': 'paused', value: 0 }));
  const { value } = (await read('troupe.step.duration')).find((point) => point['troupe.agent.kind'] === 'a');
  expect(value.count).toBe(4);
  expect(value.max).toBeGreaterThan(0.02);
  expect(value.max).toBeLessThan(60);

  await team.send(
    'b',
    'run',
    script(() => JSON.parse('{')),
  );
  await team.idle();
  await team.restart('b');
  expect((await team.agents())[1].restarts).toBe(4);
  expect(await read('troupe.agent.restarts')).toEqual([of('b', { value: 4 })]);
  expect(await read('troupe.dead_letters')).toEqual([of('b', { 'error.type': 'STEP_FAILED', value: 1 })]);
});

test('spawned agents share the series of their definition, and declared ones past 200 share one', async () => {
  const read = meters();
  const { team } = await quietly([named('a')], { threads: 2 });
  const spawned = await Promise.all(Array.from({ length: 500 }, () => team.spawn(pricer)));
  await Promise.all(spawned.map(({ name }) => team.ask(name, 'price')));
  expect(await read('troupe.step.duration')).toMatchObject([of('pricer', { value: { count: 500 } })]);
  expect(await read('troupe.mailbox.depth')).toHaveLength(2);
  expect(await read('troupe.agents')).toContainEqual(of('pricer', { 'troupe.agent.status': 'running', value: 500 }));
  await team.close();

  await quietly(
    Array.from({ length: 230 }, (_, place) => named(`agent-${place}`)),
    { threads: 2 },
  );
  expect(await read('troupe.agents')).toContainEqual(of('_other', { 'troupe.agent.status': 'running', value: 30 }));
});

test('a meter that is registered after startTeam is found with no call, and is left alone after close', async () => {
  const tick = script(({ self }) => self.every(5, 'note', { n: 0 }));
  const { team } = await quietly([named('a', { input: { start: tick } })]);
  // With this temporality the SDK gives only what was observed in this collection.
  const read = meters({ aggregationTemporalitySelector: () => AggregationTemporality.DELTA });
  await expect.poll(() => read('troupe.step.duration')).toHaveLength(1);
  expect(await read('troupe.mailbox.depth')).toHaveLength(1);
  await team.close();
  expect(await read('troupe.mailbox.depth')).toEqual([]);
});
