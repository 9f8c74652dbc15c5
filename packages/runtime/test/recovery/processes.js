import { fork } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { script, tempDir } from '../harness.js';

const PROGRAM = new URL('fixtures/team-process.js', import.meta.url);

/** The code of the error that a call rejects with when its process ends before answering. */
export const GONE = 'GONE';

/** A puppet, as the child process takes it. Other agents are `{ agent }`, with the name of a fixture's export. */
export const named = (name, options) => ({ agent: 'puppet', name, ...options });

export function unlessGone(error) {
  if (error.code !== GONE) throw error;
}

function forkTeam(config, preload, { logs, events }) {
  const execArgv = preload ? ['--import', preload.href] : [];
  const child = fork(PROGRAM, [JSON.stringify(config)], { execArgv, stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
  const waiting = new Map();
  const exited = new Promise((resolve) => child.on('close', (code, signal) => resolve(signal ?? code)));
  const gone = exited.then((how) => Promise.reject(Object.assign(new Error(`It ended: ${how}`), { code: GONE })));
  const answer = (id) => Promise.race([new Promise((resolve, reject) => waiting.set(id, { resolve, reject })), gone]);
  const [loaded, ready] = [answer('loaded'), answer(0)];
  for (const promise of [loaded, ready]) promise.catch(() => {});
  child.on('message', ({ id, result, error, log, event }) => {
    if (log) logs.push(log);
    else if (event) events.push(event);
    else if (error) waiting.get(id).reject(Object.assign(new Error(error.message), error));
    else waiting.get(id ?? 'loaded').resolve(result);
  });
  function call(method, ...args) {
    const id = waiting.size;
    child.send({ id, method, args }, () => {});
    return answer(id);
  }
  function kill(signal = 'SIGKILL') {
    child.kill(signal);
    return exited;
  }
  onTestFinished(() => kill());
  return {
    pid: child.pid,
    /** Resolves just before it calls `startTeam`. */
    loaded,
    ready,
    /** Resolves with its exit code, or the signal that ended it. */
    exited,
    call,
    kill,
    /** Has a puppet run `fn`, and resolves when that event is committed. */
    run: (name, fn, args) => call('send', name, 'run.async', script(fn, args)),
    notes: async (name) => (await call('ask', name, 'get')).notes,
    info: async (name) => (await call('agents')).find((agent) => agent.name === name),
  };
}

/** One `dir`, and the processes that run a team in it. None of them outlasts the test. */
export function deployment(children, { dir = tempDir(), durable, preload, module, ...shared } = {}) {
  const heard = { logs: [], events: [] };
  const said = () => heard.logs.filter(({ mark }) => mark).map(({ msg }) => msg);
  const begin = ({ children: now = children, ...options } = {}) =>
    forkTeam({ children: now, durable, module, options: { dir, ...shared, ...options } }, preload, heard);
  return {
    dir,
    ...heard,
    /** What the agents have said with `say`, in all the processes. */
    said,
    hears: (count) => expect.poll(() => said().length).toBeGreaterThanOrEqual(count),
    begin,
    async start(changes) {
      const team = begin(changes);
      await team.ready;
      return team;
    },
  };
}
