import { expect, test } from 'vitest';
import { quietly, traceOf, traces } from '../../runtime/test/telemetry/sdk.js';
import { remoteAgent, sdkAgent } from './remote/harness.js';

test("what a remote agent's answer publishes is in the trace of the event behind it", async () => {
  const { request, span } = traces();
  const { url } = await sdkAgent();
  const { team } = await quietly([remoteAgent({ url, subscribes: ['text.given'], publishes: ['text.judged'] })]);
  team.subscribe('text.judged', () => {});
  await request(() => team.publish('text.given', { say: 'shout a poem' }));
  expect(traceOf(await span('subscriber text.judged'))).toBe(traceOf(await span('request')));
});
