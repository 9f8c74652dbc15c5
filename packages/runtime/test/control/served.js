import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { launch, tempDir } from '../harness.js';

/** The control API of a team that has been launched on `dir`. `get` and `post` fail the test unless it answers 200. */
export function clientOf(dir, given) {
  const address = JSON.parse(readFileSync(join(dir, 'control.json'), 'utf8'));
  const { url } = address;
  const token = given ?? address.token;
  const headers = { authorization: `Bearer ${token}` };
  const open = (route, body) =>
    fetch(`${url}/v1/${route}`, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
  async function call(route, body) {
    const response = await open(route, body);
    return { status: response.status, body: await response.json() };
  }
  async function ok(route, body) {
    const answer = await call(route, body);
    expect(answer).toMatchObject({ status: 200 });
    return answer.body;
  }
  return {
    url,
    token,
    open,
    call,
    get: (route, query = {}) => ok(`${route}?${new URLSearchParams(query)}`),
    post: (route, body = {}) => ok(route, body),
    as: (other) => clientOf(dir, other),
  };
}

export async function serve(children, { dir = tempDir(), control = true, ...options } = {}) {
  const launched = await launch(children, { threads: 2, ...options, dir, control });
  return { ...launched, dir, ...clientOf(dir) };
}

export const refused = (status, code, words = '') => ({
  status,
  body: { error: { code, message: expect.stringContaining(words) } },
});
