import { expect, test } from 'vitest';
import { expectFailure, sandbox } from './sandbox.js';

test('the team that init writes does what its comments say', async () => {
  const { install, text, start, read } = sandbox();
  install();
  expect(await text('init')).toContain('$ npx troupe run team.mjs --watch');
  const { output } = start(['run', 'team.mjs']);
  await expect.poll(() => output.stdout).toContain('is running');
  const [publish, status, decide, artifact] = read('team.mjs')
    .match(/(?<=npx troupe ).*/g)
    .map((line) => line.split(' '));
  await text(...publish);
  await expect.poll(() => text(...status)).toContain(`$ troupe ${decide.join(' ')}`);
  await text(...decide);
  await expect.poll(() => text(...artifact)).toBe('Otters! Who knew?\n');
});

test('init follows the kind of the package, and overwrites nothing', async () => {
  const { text, troupe, write, read } = sandbox();
  write('package.json', '{ "type": "module" }');
  expect(await text('init', 'demo')).toMatch(/^Wrote demo.team\.js\.\nInstall troupe/);
  write('team.js', 'mine');
  expectFailure(await troupe('init'), 1, /team\.js exists/);
  expect(read('team.js')).toBe('mine');
});
