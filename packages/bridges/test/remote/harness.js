import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { a2aAgent } from 'troupe/a2a';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launch as launchForTest } from '../../../testing/test/harness.js';
import { specOf } from './spec.js';

export { launch, named, refusal, script, tempDir } from '../../../runtime/test/harness.js';

let server;
let lastId = 0;
afterAll(async () => void (await server)?.kill());

async function start() {
  const child = fork(new URL('sdk-server.js', import.meta.url), { execArgv: [] });
  await once(child, 'message');
  return child.setMaxListeners(0);
}

async function call(call, ...args) {
  server ??= start();
  const child = await server;
  const id = ++lastId;
  child.send({ id, call, args });
  return new Promise((resolve) => {
    child.on('message', function listener(message) {
      if (message.id !== id) return;
      child.off('message', listener);
      resolve(message.result);
    });
  });
}

/** A new agent on the SDK's own server. One process serves all those of a test file. */
export async function sdkAgent(options = {}) {
  const url = await call('add', options);
  const heard = () => call('heard', url);
  const cancelled = () => call('cancelled', url);
  return {
    url,
    heard,
    cancelled,
    open: (gate) => call('open', url, gate),
    loseNextAnswer: (how = 'reset') => call('loseNextAnswer', url, how),
    async hears(count = 1) {
      await expect.poll(async () => (await heard()).length).toBeGreaterThanOrEqual(count);
      return (await heard())[count - 1];
    },
    cancels: (taskId) => expect.poll(cancelled).toContain(taskId),
  };
}

/** The URL of a module that exports the definition as `remote`. Its spec is in the URL, so any thread finds it. */
export function moduleOf(spec) {
  const query = new URLSearchParams({ spec: JSON.stringify({ name: 'remote', pollMs: 20, ...spec }) });
  return new URL(`agent.js?${query}`, import.meta.url).href;
}

/** A team whose deadlines pass only when the test says so. */
export const simulated = (children) => launchForTest(children, { clock: 'simulated' });

export function remoteAgent(spec) {
  const url = moduleOf(spec);
  return a2aAgent({ url }, specOf(url));
}

export const cardFor = (url, more) => ({
  name: 'Odd',
  description: 'Behaves oddly.',
  supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  capabilities: { streaming: false },
  ...more,
});

/** A server on loopback that does what it likes. `answer` gets each request but that for the card. */
export async function oddServer(answer, { card = cardFor, port = 0 } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const { id, method, params } = body ? JSON.parse(body) : {};
    const json = (value) => response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
    const wrap = (result) => ({ jsonrpc: '2.0', id, result });
    function event(result) {
      if (!response.headersSent) response.setHeader('content-type', 'text/event-stream');
      return response.write(`data: ${JSON.stringify(wrap(result))}\n\n`);
    }
    requests.push({ method, params, path: request.url, headers: request.headers });
    if (card && request.url.endsWith('agent-card.json')) return json(card(url));
    const error = (code, message) => json({ jsonrpc: '2.0', id, error: { code, message } });
    answer({ method, params, request, response, json, event, error, result: (value) => json(wrap(value)) });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url, requests, close, calls: (name) => requests.filter(({ method }) => method === name) };
}

export const said = (text, more) => ({ message: { messageId: 'm', role: 'ROLE_AGENT', parts: [{ text }], ...more } });

export const taskIn = (state, text) => ({
  id: 't',
  contextId: 'c',
  status: { state: `TASK_STATE_${state}` },
  artifacts: text ? [{ artifactId: 'a', parts: [{ text }] }] : [],
});
