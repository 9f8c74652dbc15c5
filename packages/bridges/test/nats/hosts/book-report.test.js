import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { test } from '../server.js';
import { ROOT, rig } from './rig.js';

test('the book report runs over two hosts, and its grader comes back from the kill with its state', async () => {
  const { server, host } = await rig('');
  const project = join(ROOT, 'apps/examples/src/book-report');
  const hosts = await Promise.all(['a', 'b'].map((name) => host(name, { project, file: 'team.ts' })));
  const answers = join(ROOT, 'apps/examples/test/fixtures/deep.txt');
  const args = ['--import', 'tsx', join(project, 'main.ts'), '--live', '--nats', server.url];
  const lesson = promisify(execFile)(process.execPath, args, { cwd: ROOT });
  onTestFinished(() => void lesson.child.kill('SIGKILL'));
  lesson.child.stdin.end(readFileSync(answers));
  const { stdout } = await lesson;
  const text = stdout.replace(/\s+/g, ' ');
  expect(text).toMatch(/"grader" was killed.*restarted grader.*back with its state: ratings 3/);
  expect(text).toContain('Final grade: A (3.0 of 3)');
  // The hub lends no threads of its own.
  for (const { output } of hosts) expect(output).toContain('Joined team \\"book-report\\"');
});
