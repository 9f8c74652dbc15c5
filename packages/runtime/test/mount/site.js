import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import express from 'express';
import { onTestFinished } from 'vitest';

export const BASE = '/admin/troupe';

/** Listens on loopback until the test ends. */
export async function listen(listener) {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

/** The login of these tests is a cookie that holds the name. */
export const userOf = ({ headers }) => headers.cookie?.match(/\buser=([^;]*)/)?.[1];

/** A client that sends just the headers that it is given, which `fetch` does not. A body makes it a POST. */
export function visitor(root, usual = { cookie: 'user=dana' }) {
  async function open(path, body, headers) {
    const all = { ...(body !== undefined && { 'content-type': 'application/json' }), ...usual, ...headers };
    const sent = request(root + path, { method: body === undefined ? 'GET' : 'POST', headers: all, agent: false });
    sent.end(typeof body === 'object' ? JSON.stringify(body) : body);
    return (await once(sent, 'response'))[0];
  }
  async function call(path, body, headers) {
    const response = await open(path, body, headers);
    const answer = await text(response);
    const isJson = response.headers['content-type']?.startsWith('application/json');
    return { status: response.statusCode, body: isJson ? JSON.parse(answer) : answer };
  }
  return { open, call };
}

/** An Express service with the team's handler under `BASE`, behind a login and whatever is `ahead`. */
export async function service(team, { ahead = [], person = (incoming) => incoming.user, ...options } = {}) {
  const app = express();
  for (const middleware of ahead) app.use(middleware);
  function login(incoming, _, next) {
    incoming.user = userOf(incoming);
    next();
  }
  app.use(BASE, login, team.handler({ person, ...options }));
  const { server, origin } = await listen(app);
  return { app, server, origin, url: origin + BASE, ...visitor(origin + BASE) };
}
