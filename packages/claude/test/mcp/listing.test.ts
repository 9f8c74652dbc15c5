import { expect, test } from 'vitest';
import { fixture, fixturePath, serverAt, watchedPool } from './watched-pool.js';

test('callers with one address share one process and one listing, whatever they call it', async () => {
  const { pool, call, started } = watchedPool();
  const one = fixture([], { A: 'a', B: 'b' });
  await Promise.all([pool.tools(one), pool.tools({ ...fixture([], { B: 'b', A: 'a' }), name: 'other' })]);
  await pool.tools(one);
  expect(await call(one, 'listings')).toEqual({ text: '1' });
  expect(started).toHaveLength(1);
  await pool.tools(fixture([], { A: 'other' }));
  expect(started).toHaveLength(2);
});

test('every page is read, also past an empty one, and a tool that is listed twice is offered once', async () => {
  expect(await watchedPool().namesOf(fixture(['--paged']))).toEqual(['echo', 'pid', 'exit']);
});

test('a cursor that loops fails the listing', async () => {
  await expect(watchedPool().pool.tools(fixture(['--endless']))).rejects.toThrow('its pages do not end');
});

test('the list is read again when the server says that it changed, and after a restart', async () => {
  const { call, namesOf } = watchedPool();
  expect(await namesOf(fixture())).not.toContain('late');
  await call(fixture(), 'add_tool', { name: 'late' });
  expect(await namesOf(fixture())).toContain('late');
  await expect(call(fixture(), 'exit')).rejects.toThrow();
  expect(await namesOf(fixture())).not.toContain('late');
});

test('the earlier list stands when a refresh fails, with one warning', async () => {
  const { call, namesOf, logs } = watchedPool();
  const before = await namesOf(fixture());
  await call(fixture(), 'break_listing');
  expect(await namesOf(fixture())).toEqual(before);
  expect(await namesOf(fixture())).toEqual(before);
  expect(logs).toEqual([expect.stringMatching(/^warn: .*keeps its earlier tools.*no list today/)]);
});

test.each([
  [{ command: 'no-such-mcp-server' }, 'the command "no-such-mcp-server" was not found. Install it'],
  [{ command: fixturePath('server.js') }, 'Make it executable'],
  [{ command: process.execPath, cwd: fixturePath('nowhere') }, 'its `cwd` is not a folder'],
  [{ command: process.execPath, cwd: fixturePath('server.js') }, 'its `cwd` is not a folder'],
  [{ command: process.execPath, env: { KEY: 'a\0b' } }, 'could not be run (ERR_INVALID_ARG_VALUE)'],
])('a program that cannot be run is reported with the fix: %#', async (address, words) => {
  const { pool, started } = watchedPool();
  const error = await pool.tools(serverAt(address)).catch((thrown) => thrown);
  expect(error.code).toBe('MCP_FAILED');
  expect(error.message).toMatch(/^the MCP server "test" did not start: /);
  expect(error.message).toContain(words);
  expect(started).toEqual([]);
});

test('a server that exits at its start is reported with its stderr, and without its secrets', async () => {
  const { pool, logs } = watchedPool();
  const listing = pool.tools(fixture(['--crash'], { SECRET: 'hunter2-token' }));
  await expect(listing).rejects.toThrow(/did not start: it exited with code 2.*cannot log in with \[hidden\]$/s);
  expect(logs).toContain('debug: The MCP server "test" wrote: cannot log in with [hidden]');
  expect(logs.join()).not.toContain('hunter2');
});

test('a server that never answers is given up and ended', async () => {
  const { pool, started, ended } = watchedPool();
  await expect(pool.tools({ ...fixture(['--mute']), timeoutMs: 300 })).rejects.toThrow('did not start within 300 ms');
  await expect.poll(() => ended).toEqual([started[0]]);
});

test('a caller with little time does not end a start that another waits for', async () => {
  const { pool, namesOf, started } = watchedPool();
  const hasty = pool.tools({ ...fixture(), timeoutMs: 1 });
  const patient = namesOf(fixture());
  await expect(hasty).rejects.toThrow('did not start within 1 ms');
  expect(await patient).toContain('echo');
  expect(started).toHaveLength(1);
});
