import { expect, test } from 'vitest';
import { httpFixture } from './fixtures/http-server.js';
import { serverAt, watchedPool } from './watched-pool.js';

test('headers are sent, and closing ends the session', async () => {
  const http = await httpFixture();
  const { pool, call } = watchedPool();
  await call(serverAt({ url: http.url, headers: { Authorization: 'Bearer abc' } }), 'session');
  expect(http.authorization).toBe('Bearer abc');
  expect(http.sessions.size).toBe(1);
  await pool.close();
  expect(http.sessions.size).toBe(0);
});

test('credentials in the URL are sent as Basic authentication', async () => {
  const http = await httpFixture();
  await watchedPool().call(serverAt({ url: http.url.replace('//', '//ann:p%40ss@') }), 'session');
  expect(http.authorization).toBe(`Basic ${btoa('ann:p@ss')}`);
});

test('a server without tools offers none', async () => {
  expect(await watchedPool().pool.tools(serverAt({ url: (await httpFixture()).url }))).toEqual([]);
});

test('a call that meets an expired session runs once, in a new one', async () => {
  const http = await httpFixture();
  const { call } = watchedPool();
  const server = serverAt({ url: http.url });
  const first = await call(server, 'before');
  http.sessions.clear();
  expect(await call(server, 'after')).not.toEqual(first);
  expect(http.ran).toEqual(['before', 'after']);
});

test.each([
  ['drop', {}, /^The outcome of this call is unknown.*the connection failed/],
  ['status', { status: 502 }, /^The outcome of this call is unknown.*HTTP 502/],
  ['status', { status: 400 }, /^The tool did not run.*HTTP 400/],
])('a call that fails by %s %j is not repeated, and the session goes on', async (tool, input, words) => {
  const http = await httpFixture();
  const { call } = watchedPool();
  const server = serverAt({ url: http.url });
  const first = await call(server, 'before');
  await expect(call(server, tool, input)).rejects.toThrow(words);
  expect(await call(server, 'after')).toEqual(first);
  expect(http.ran).toEqual(['before', tool, 'after']);
});

test('a refusal names the fix, and no credential that the server quotes', async () => {
  const http = await httpFixture();
  http.locked = true;
  const { pool, logs } = watchedPool();
  const url = `${http.url.replace('//', '//ann:secret-one@')}?key=secret-two`;
  for (const headers of [undefined, { authorization: 'Bearer secret-three' }]) {
    const error = await pool.tools(serverAt({ url, headers })).catch((thrown) => thrown);
    expect(error.message).toMatch(/HTTP 401 \(\/mcp\?\[hidden\] refuses (Basic )?\[hidden\]\)\. Check the credentials/);
    expect(error.cause).toBeUndefined();
  }
  expect(logs.join()).not.toContain('secret');
});

test('a header that HTTP does not allow is named without its value', async () => {
  const server = serverAt({ url: (await httpFixture()).url, headers: { 'x-key': 'one\ntwo' } });
  await expect(watchedPool().pool.tools(server)).rejects.toThrow(
    'the MCP server "test" did not start: its header "x-key" has a character that HTTP does not allow. Remove it.',
  );
});
