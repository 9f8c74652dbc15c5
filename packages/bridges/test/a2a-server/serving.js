import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { serveA2A } from 'troupe/a2a';
import { scriptedModel } from 'troupe/testing';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launch } from '../../../runtime/test/harness.js';

export const TOKEN = 'plain-token';
export const CALLERS = { ann: { token: 'anns-token' }, bob: { token: 'bobs-token' } };

/** One process with the SDK's client for all the tests of a file. Returns what makes a caller of one URL. */
export function sdkClient() {
  const child = fork(new URL('client-process.js', import.meta.url), { execArgv: [] });
  afterAll(() => void child.kill());
  const calls = new Map();
  child.on('message', ({ id, event, result, error }) => {
    const { events, resolve, reject } = calls.get(id);
    if (event) events.push(event);
    else if (error) reject(Object.assign(new Error(), error));
    else resolve(result ?? events);
  });
  return (url, token = TOKEN, version = '1.0') => {
    /** The promise of a stream has the `events` so far. */
    function call(method, params) {
      const [id, events] = [randomUUID(), []];
      child.send({ id, url, token, version, method, params });
      const answer = new Promise((resolve, reject) => calls.set(id, { events, resolve, reject }));
      return Object.assign(answer, { events });
    }
    return {
      call,
      send: (text, more) => call('sendMessage', { message: messageOf(text, more) }),
      begin: (text, more) =>
        call('sendMessage', { message: messageOf(text, more), configuration: { returnImmediately: true } }),
      stream: (text, more) => call('sendMessageStream', { message: messageOf(text, more) }),
      resubscribe: (id) => call('resubscribeTask', { id }),
      get: (id, more) => call('getTask', { id, ...more }),
      cancel: (id) => call('cancelTask', { id }),
      list: (params = {}) => call('listTasks', params),
    };
  };
}

export const messageOf = (text, more) => ({ messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...more });

export const stateOf = ({ status }) => status.state.replace('TASK_STATE_', '').toLowerCase();
export const answerOf = ({ artifacts }) => artifacts[0].parts[0].text;
export const noteOf = ({ status }) => status.message.parts[0].text;
export const chunksOf = (events) => events.flatMap(({ artifactUpdate }) => artifactUpdate ?? []);

/** The answer as a reader of the stream has it. */
export const assembled = (events) =>
  chunksOf(events).reduce((text, { append, artifact }) => (append ? text : '') + artifact.parts[0].text, '');

export const untilThere = (file) => expect.poll(() => existsSync(file)).toBe(true);

export const never = () => new Promise(() => {});

export async function modelOf(script) {
  const model = await scriptedModel(script);
  onTestFinished(() => model.close());
  return model;
}

/** A team with all its agents served, to the plain token and to `CALLERS`. */
export async function served(children, { script = [], serve, ...options } = {}) {
  const model = await modelOf(script);
  const launched = await launch(children, { anthropic: model.anthropic, ...options });
  const agents = (await launched.team.agents()).map(({ name }) => name);
  // A slow machine must not be what fails a task.
  const given = { agents, port: 0, token: TOKEN, callers: CALLERS, timeoutMs: 600_000, ...serve };
  return { ...launched, model, server: await serveA2A(launched.team, given) };
}

/** A JSON-RPC request of 1.0, without the SDK. */
export async function rpc(url, method, params, { token = TOKEN, headers, body, signal } = {}) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'a2a-version': '1.0', ...headers },
    body: body ?? JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
    signal,
  });
  return { status: response.status, headers: response.headers, ...(await response.json()) };
}
