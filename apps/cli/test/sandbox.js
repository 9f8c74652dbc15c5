import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';

const CLI = fileURLToPath(new URL('../../../dist/cli.js', import.meta.url));

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** An empty folder in which to run `troupe`. It goes, with every process started in it, when the test ends. */
export function sandbox(env) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'troupe-cli-')));
  const processes = [];
  onTestFinished(async () => {
    for (const { child } of processes) child.kill('SIGKILL');
    await Promise.all(processes.map(({ ended }) => ended));
    rmSync(cwd, { recursive: true, force: true });
  });

  function start(args, nodeFlags = []) {
    const child = spawn(process.execPath, [...nodeFlags, CLI, ...args], { cwd, env });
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
    /** Resolves once the team runs. */
    async run(name, ...flags) {
      const team = start(['run', fixture(name), ...flags]);
      await expect.poll(() => team.output).toMatchObject({ stdout: expect.stringContaining('is running') });
      return team;
    },
  };
}

/** A failure is a code, and a line or two on standard error with no stack trace. */
export function expectFailure({ code, stdout, stderr }, expectedCode, pattern) {
  expect(stderr).toMatch(pattern);
  expect(stderr).toMatch(/^troupe: .+\n(.+\n)?$/);
  expect(stderr).not.toMatch(/node:internal|dist[\\/]/);
  expect({ code, stdout }).toEqual({ code: expectedCode, stdout: '' });
}
