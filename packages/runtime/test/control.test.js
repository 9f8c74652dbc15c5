import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startTeam } from 'troupe';
import { expect, onTestFinished, test, vi } from 'vitest';
import definition from './control-agents.js';

const TEAM = fileURLToPath(new URL('control-agents.js', import.meta.url));
const EVENT_BYTES = 1000;

function emptyDir() {
  const dir = mkdtempSync(join(tmpdir(), 'troupe-control-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

async function serve({ dir = emptyDir(), control = true } = {}) {
  const team = await startTeam(TEAM, { dir, control, limits: { eventBytes: EVENT_BYTES }, log: { level: 'silent' } });
  onTestFinished(() => team.close());
  const file = join(dir, 'control.json');
  const { url, token } = JSON.parse(readFileSync(file, 'utf8'));
  async function call(route, body, headers = { authorization: `Bearer ${token}` }) {
    const method = body === undefined ? 'GET' : 'POST';
    const response = await fetch(`${url}/v1/${route}`, { method, headers, body, duplex: 'half' });
    return { status: response.status, body: await response.json() };
  }
  return { team, file, url, token, call, post: (route, body) => call(route, JSON.stringify(body)) };
}

const refusal = (status, code, words = '') => ({
  status,
  body: { error: { code, message: expect.stringContaining(words) } },
});

test('every route refuses a request without the token, and does nothing', async () => {
  const { team, call, token } = await serve();
  const requests = [
    ['agents'],
    ['tree'],
    ['publish', '{"type":"ignore"}'],
    ['ask', '{"to":"echo","type":"echo"}'],
    ['kill', '{"name":"echo"}'],
    ['close', '{}'],
    ['unknown'],
  ];
  for (const [route, body] of requests) {
    expect(await call(route, body, {})).toEqual(refusal(401, 'DENIED', 'token'));
    expect(await call(route, body, { authorization: `Bearer ${token}x` })).toEqual(refusal(401, 'DENIED'));
    expect(await call(route, body, { authorization: token })).toEqual(refusal(400, 'DENIED'));
  }
  expect(await team.agents()).toMatchObject([{ status: 'running', restarts: 0 }]);
});

test('the API listens on loopback alone', async () => {
  const listen = vi.spyOn(Server.prototype, 'listen');
  onTestFinished(() => listen.mockRestore());
  const { url } = await serve();
  const { address, port } = listen.mock.contexts[0].address();
  expect(address).toBe('127.0.0.1');
  expect(url).toBe(`http://127.0.0.1:${port}`);
});

test('control.json is for its owner alone, even where an earlier one was not', async () => {
  const dir = emptyDir();
  for (const name of ['control.json', 'control.json.new']) writeFileSync(join(dir, name), 'old', { mode: 0o644 });
  const { file } = await serve({ dir });
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('each start has a new token, unless one is given', async () => {
  const dir = emptyDir();
  const first = await serve({ dir });
  await first.team.close();
  expect((await serve({ dir })).token).not.toBe(first.token);
  const given = await serve({ control: { token: 'mine' } });
  expect(given.token).toBe('mine');
  expect((await given.call('agents')).status).toBe(200);
});

test('closing the team removes control.json and ends the API', async () => {
  const { team, file, call } = await serve();
  await team.close();
  expect(existsSync(file)).toBe(false);
  await expect(call('agents')).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
});

test('a close is answered when the folder is free for another team', async () => {
  const dir = emptyDir();
  const { post, file } = await serve({ dir });
  expect(await post('close', {})).toEqual({ status: 200, body: {} });
  expect(existsSync(file)).toBe(false);
  await serve({ dir });
});

test('a team that is refused a folder leaves the control.json of the one that has it', async () => {
  const dir = emptyDir();
  const { file, url, token } = await serve({ dir });
  // Given by its path again, it would be taken for a hot reload and get the team that runs.
  await expect(startTeam(definition, { dir, control: true })).rejects.toMatchObject({ code: 'TEAM_LOCKED' });
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({ url, token });
});

test("the routes give what the team's own calls give", async () => {
  const { team, call, post } = await serve();
  expect(await call('agents')).toEqual({ status: 200, body: await team.agents() });
  expect((await call('tree')).body).toMatchObject({ name: 'controlled', children: [{ kind: 'agent', name: 'echo' }] });
  expect((await post('publish', { type: 'ignore', data: 1 })).body).toMatchObject({ type: 'ignore', data: 1 });
  expect((await post('ask', { to: 'echo', type: 'echo', data: [1] })).body).toEqual({ data: [1] });
  expect(await post('kill', { name: 'echo' })).toEqual({ status: 200, body: {} });
  await expect.poll(() => team.agents()).toMatchObject([{ status: 'running', restarts: 1 }]);
});

test('a bad request is refused with a status, a code and its cause', async () => {
  const { call, post } = await serve();
  expect(await call('publish', '{"type":')).toEqual(refusal(400, 'INVALID_OPTIONS', 'not JSON'));
  expect(await post('publish', null)).toEqual(refusal(400, 'INVALID_OPTIONS'));
  expect(await post('publish', { type: 1 })).toEqual(refusal(400, 'INVALID_OPTIONS', 'request.type'));
  expect(await post('publish', { type: 'a', dat: 1 })).toEqual(refusal(400, 'INVALID_OPTIONS', 'dat'));
  expect(await post('publish', { type: 'troupe.a' })).toEqual(refusal(400, 'INVALID_EVENT', 'reserved'));
  expect(await post('close', { drainMs: -1 })).toEqual(refusal(400, 'INVALID_OPTIONS', 'request.drainMs'));
  expect(await post('kill', { name: 'eco' })).toEqual(refusal(404, 'UNKNOWN_AGENT', '"echo"'));
  expect(await post('ask', { to: 'echo', type: 'sing' })).toEqual(refusal(409, 'UNHANDLED'));
  expect(await post('ask', { to: 'echo', type: 'ignore', timeoutMs: 1 })).toEqual(refusal(504, 'ASK_TIMEOUT'));
  expect(await call('unknown')).toEqual(refusal(404, 'INVALID_OPTIONS'));
});

test.each([
  ['an event', JSON.stringify({ type: 'a', data: 'x'.repeat(EVENT_BYTES) }), (text) => text],
  ['a body', ' '.repeat(100_000), (text) => text],
  ['a body that does not state its length', ' '.repeat(100_000), (text) => new Blob([text]).stream()],
])('%s past the limit is refused, and the API goes on', async (_what, text, bodyOf) => {
  const { call } = await serve();
  expect(await call('publish', bodyOf(text))).toEqual(refusal(413, 'LIMIT_EXCEEDED', 'limits.eventBytes'));
  expect((await call('agents')).status).toBe(200);
});
