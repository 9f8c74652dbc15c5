import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { startTeam } from 'troupe';
import { expect, onTestFinished } from 'vitest';
import { sandbox, until } from '../../../../apps/cli/test/sandbox.js';
import paper from './team.js';

const CLI = fileURLToPath(new URL('../../../../dist/cli.js', import.meta.url));

export const NEWEST = '2026-07-28';
export const EDITOR = ['--name', 'ann', '--role', 'editor'];

/** Starts the official client in a process of its own, and connects it. */
async function connect(params) {
  const child = fork(new URL('client-process.js', import.meta.url), { execArgv: [] });
  const ended = once(child, 'exit');
  const kill = () => child.kill('SIGKILL') && ended;
  onTestFinished(kill);
  const waiting = [];
  child.on('message', ({ id, result, error }) =>
    error === undefined ? waiting[id].resolve(result) : waiting[id].reject(new Error(error)),
  );
  const tell = (method, params) =>
    new Promise((resolve, reject) => child.send({ id: waiting.push({ resolve, reject }) - 1, method, params }));
  async function call(name, input = {}, label = name) {
    const { content, isError = false } = await tell('call', { name, input, label });
    return { isError, texts: content.map(({ text }) => text) };
  }
  async function expecting(isError, name, input) {
    const answer = await call(name, input);
    expect(answer).toEqual({ isError, texts: [expect.any(String)] });
    return answer.texts[0];
  }
  const use = async (name, input) => JSON.parse(await expecting(false, name, input));
  return {
    ...(await tell('connect', { revision: '2025-11-25', ...params })),
    tell,
    kill,
    call,
    use,
    text: (name, input) => expecting(false, name, input),
    refused: (name, input) => expecting(true, name, input),
    /** The events that are there now. */
    events: async (input) => (await use('wait_for_events', { timeoutSeconds: 0, ...input })).events,
  };
}

/** A folder with no team in it yet. */
export function place() {
  const box = sandbox();
  const dir = box.path('.troupe');
  return {
    box,
    dir,
    async start(options = {}, definition = paper) {
      const team = await startTeam(definition, {
        dir,
        control: true,
        threads: 1,
        log: { level: 'silent' },
        ...options,
      });
      onTestFinished(() => team.close({ drainMs: 0 }));
      return team;
    },
    overStdio: (flags = EDITOR, revision = '2025-11-25') =>
      connect({ revision, args: [CLI, 'mcp', '--dir', dir, ...flags] }),
    async serveHttp(flags = EDITOR, env = {}) {
      const server = box.start(['mcp', '--http', '0', ...flags], [], env);
      await until(() => expect(server.output).toMatchObject({ stdout: expect.stringMatching(/token.*\n/) }));
      const [url] = /http:\S+/.exec(server.output.stdout);
      const token = env.TROUPE_MCP_TOKEN ?? /(\S+)\n$/.exec(server.output.stdout)[1];
      return { ...server, url, token, connect: (params) => connect({ url, token, ...params }) };
    },
  };
}

/** A running team that "ann", or whoever the flags name, has joined over standard input. */
export async function joined(flags, options, definition) {
  const here = place();
  const team = await here.start(options, definition);
  const ann = await here.overStdio(flags);
  await ann.use('whoami');
  return { ...here, team, ann };
}

export async function claim(team, client, id = 'edit') {
  await team.workspace.addTask({ id, title: 'Edit' });
  await client.use('claim_task', { id });
}

export const namesIn = async (team) => (await team.agents()).map(({ name }) => name);

/** The time allows for a lease that has to run its whole length. */
export const untilLeft = (team, name = 'ann') =>
  expect.poll(() => namesIn(team), { timeout: 50_000 }).not.toContain(name);

export const typesOf = (events) => events.map(({ type }) => type);
