import { fork } from 'node:child_process';
import { once } from 'node:events';
import { a2aAgent } from 'troupe/a2a';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launch } from '../../../runtime/test/harness.js';
import { launch as launchForTest } from '../../../testing/test/harness.js';
import { specOf } from './spec.js';

export { launch, named, refusal, script, tempDir } from '../../../runtime/test/harness.js';

export const VERSIONS = ['1.0', '0.3'];

let server;
let lastId = 0;
afterAll(async () => void (await server)?.kill());

async function start() {
  const child = fork(new URL('sdk-server.js', import.meta.url), { execArgv: [] });
  await once(child, 'message');
  return child.setMaxListeners(0);
}

function callOn(child, call, args) {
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

async function call(name, ...args) {
  server ??= start();
  return callOn(await server, name, args);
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
    requests: () => call('requests', url),
    looks: () => call('looks', url),
    goDown: () => call('goDown', url),
    comeBack: () => call('comeBack', url),
    answerWith: (rubbish) => call('answerWith', url, rubbish),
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

/** A team whose agent `remote` is a new one on the SDK's server. */
export async function teamWith(serving, spec, more = [], options = {}) {
  const remote = await sdkAgent(serving);
  const launched = await launch([remoteAgent({ url: remote.url, ...spec }), ...more], options);
  const ask = (text, more, options) => launched.team.ask('remote', 'message', { text, ...more }, options);
  return { ...launched, remote, ask };
}

/** Starts team-process.js. A call that is cut off by `kill` never settles. */
export async function teamProcess(settings) {
  const child = fork(new URL('team-process.js', import.meta.url), [JSON.stringify(settings)], { execArgv: [] });
  const exited = once(child, 'exit');
  function kill() {
    child.kill('SIGKILL');
    return exited;
  }
  onTestFinished(kill);
  const [ready] = await Promise.race([once(child, 'message'), exited]);
  expect(ready).toMatchObject({ ready: true });
  return { kill, url: ready.url, call: (name, ...args) => callOn(child, name, args) };
}
