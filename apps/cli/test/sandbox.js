import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, onTestFinished, vi } from 'vitest';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const CLI = join(ROOT, 'dist/cli.js');

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** Nothing of the machine's own may reach a model, send a token or change the output. */
const INHERITED = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(ANTHROPIC_|TROUPE_|(NO|FORCE)_COLOR)/.test(name)),
  ),
  ANTHROPIC_BASE_URL: 'http://127.0.0.1:9',
  ANTHROPIC_API_KEY: 'not-a-key',
};

/** As `expect.poll`, which a hook cannot use. */
export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

/** An empty folder in which to run `troupe`. It goes, with every process started in it, when the test ends. */
export function sandbox(env = {}, onEnd = onTestFinished) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'troupe-cli-')));
  const processes = [];
  onEnd(async () => {
    for (const { child } of processes) child.kill('SIGKILL');
    await Promise.all(processes.map(({ ended }) => ended));
    rmSync(cwd, { recursive: true, force: true });
  });

  function start(args, nodeFlags = [], moreEnv = {}) {
    const child = spawn(process.execPath, [...nodeFlags, CLI, ...args], {
      cwd,
      env: { ...INHERITED, ...env, ...moreEnv },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...output }));
    processes.push({ child, ended });
    return { child, output, ended };
  }

  const path = (name) => join(cwd, name);
  const troupe = (...args) => start(args).ended;
  return {
    start,
    troupe,
    path,
    has: (name) => existsSync(path(name)),
    read: (name) => readFileSync(path(name), 'utf8'),
    write: (name, text = '') => writeFileSync(path(name), text),
    remove: (name) => rmSync(path(name)),
    json: async (...args) => JSON.parse((await troupe(...args, '--json')).stdout),
    lines: async (...args) => linesIn((await troupe(...args, '--json')).stdout),
    /** What a command that succeeds prints. */
    async text(...args) {
      const { code, stdout, stderr } = await troupe(...args);
      expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
      return stdout;
    },
    withInput(input, ...args) {
      const { child, ended } = start(args);
      child.stdin.end(input);
      return ended;
    },
    withEnv: (moreEnv, ...args) => start(args, [], moreEnv).ended,
    /** Lets the files in the folder import what a user's project has. */
    install() {
      mkdirSync(path('node_modules'));
      symlinkSync(ROOT, path('node_modules/troupe'), 'junction');
      symlinkSync(join(ROOT, 'node_modules/zod'), path('node_modules/zod'), 'junction');
    },
    /** Resolves once the team runs. */
    async run(name, ...flags) {
      const team = start(['run', fixture(name), ...flags]);
      await until(() => expect(team.output).toMatchObject({ stdout: expect.stringContaining('is running') }));
      return team;
    },
  };
}

/** One folder for all the tests of a file. */
export const sharedSandbox = (env) => sandbox(env, afterAll);

/** The whole lines so far, parsed. */
export const linesIn = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** A failure is a code, and a line or two on standard error with no stack trace. */
export function expectFailure({ code, stdout, stderr }, expectedCode, pattern) {
  expect(stderr).toMatch(pattern);
  expect(stderr).toMatch(/^troupe: .+\n(.+\n)?$/);
  expect(stderr).not.toMatch(/node:internal|dist[\\/]/);
  expect({ code, stdout }).toEqual({ code: expectedCode, stdout: '' });
}
