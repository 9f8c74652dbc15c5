import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { root } from './pages.js';

const LIBRARIES = ['xstate', 'zod', 'tsx', 'pino', '@types', '@opentelemetry', '@modelcontextprotocol'];

/** A reader's project, with the built package installed. It is removed when the test ends. */
export function project() {
  const dir = mkdtempSync(join(tmpdir(), 'troupe-docs-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(root, join(dir, 'node_modules', 'troupe'), 'junction');
  for (const name of LIBRARIES) {
    symlinkSync(join(root, 'node_modules', name), join(dir, 'node_modules', name), 'junction');
  }
  writeFileSync(join(dir, 'package.json'), '{ "type": "module" }');
  return dir;
}

/** Resolves with `{ stdout, stderr }` if the command succeeds. The promise has the process as its `child`. */
export function run(cwd, command, args) {
  const env = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined };
  const running = promisify(execFile)(command, args, { cwd, env });
  running.child.stdin.end();
  onTestFinished(() => void running.child.kill());
  return running;
}
