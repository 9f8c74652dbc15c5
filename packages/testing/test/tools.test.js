import { expect, test, vi } from 'vitest';
import { clerk, librarian } from './agents.js';
import { latch, launch, modelOf } from './harness.js';

/** A clerk whose model makes these calls, and then says what came of them. */
async function clerkCalling(calls, tools) {
  const model = await modelOf([{ calls }, ({ results }) => JSON.stringify(results)]);
  const team = await launch([clerk], { model, tools: { clerk: tools } });
  return { team, results: team.ask('clerk', 'message', { text: 'Go.' }).then(({ text }) => JSON.parse(text)) };
}

test('a replaced tool gets the parsed input and its context, and the other tools stay real', async () => {
  const lookUp = vi.fn(({ id }, { self }) => {
    self.publish('order.seen', { id });
    return { id, total: 40 };
  });
  const { team, results } = await clerkCalling([{ name: 'lookUp', input: { id: 'A1' } }, { name: 'greet' }], {
    lookUp,
  });
  expect((await results).map(({ text }) => text)).toEqual([
    expect.stringContaining('{"id":"A1","total":40}'),
    expect.stringContaining('the real greeting'),
  ]);
  expect(lookUp).toHaveBeenCalledExactlyOnceWith(
    { id: 'A1', full: false },
    expect.objectContaining({ idempotencyKey: expect.any(String), signal: expect.any(AbortSignal) }),
  );
  expect(await team.waitFor('order.seen')).toMatchObject({ source: 'clerk', data: { id: 'A1' } });
});

test('bad input never reaches a replaced tool, and its throw goes back to the model', async () => {
  const tools = { lookUp: vi.fn(), greet: vi.fn().mockRejectedValue(new Error('Lost my voice.')) };
  const { results } = await clerkCalling([{ name: 'lookUp', input: { id: 1 } }, { name: 'greet' }], tools);
  expect(await results).toMatchObject([
    { failed: true },
    { failed: true, text: expect.stringContaining('Lost my voice.') },
  ]);
  expect(tools.lookUp).not.toHaveBeenCalled();
});

test('a replaced tool still waits for its approval', async () => {
  const refund = vi.fn(() => 'Paid.');
  const { team, results } = await clerkCalling([{ name: 'refund' }], { refund });
  const { data } = await team.waitFor('troupe.decision.requested');
  expect(refund).not.toHaveBeenCalled();
  await team.workspace.decide(data.id, { choice: 'approve', by: 'dana' });
  expect(await results).toMatchObject([{ failed: false, text: expect.stringContaining('Paid.') }]);
});

test('a replaced tool still has its timeout, which aborts its signal', async () => {
  const began = latch();
  const slow = (_, { signal }) => {
    began.open(signal);
    return latch();
  };
  const { results } = await clerkCalling([{ name: 'slow' }], { slow });
  expect(await results).toMatchObject([{ failed: true, text: expect.stringContaining('20 ms') }]);
  const signal = await began;
  await expect.poll(() => signal.aborted).toBe(true);
});

test("a Claude agent's real tool uses the test's resources", async () => {
  const model = await modelOf([{ calls: [{ name: 'count' }] }, ({ results }) => results[0].text]);
  const team = await launch([librarian], { model, resources: { librarian: { count: () => 'twelve' } } });
  expect((await team.ask('librarian', 'message', { text: 'Count.' })).text).toContain('twelve');
});
