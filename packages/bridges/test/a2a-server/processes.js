import { fork } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { TOKEN } from './serving.js';

/** Starts team-process.js, which takes one call at a time. */
export async function teamProcess(options) {
  const child = fork(new URL('team-process.js', import.meta.url), [JSON.stringify(options)], { execArgv: [] });
  const exited = once(child, 'exit');
  const answer = () =>
    Promise.race([
      once(child, 'message').then(([{ result }]) => result),
      exited.then(([code]) => Promise.reject(new Error(`The team's process ended with ${code}.`))),
    ]);
  function call(...message) {
    child.send(message);
    return answer();
  }
  function kill() {
    child.kill('SIGKILL');
    return exited;
  }
  onTestFinished(kill);
  await answer();
  return {
    call,
    kill,
    async leave() {
      child.disconnect();
      return (await exited)[0];
    },
    /** Resolves with the agent's URL. */
    async serve(agent, port = 0) {
      const bound = await call('serve', { agents: [agent], port, token: TOKEN, timeoutMs: 600_000 });
      return `http://127.0.0.1:${bound}/agents/${agent}/`;
    },
  };
}
