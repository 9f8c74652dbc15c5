import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const pages = ['README.md', 'CONTRIBUTING.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md'),
);
const textOf = (page) => readFileSync(join(root, page), 'utf8');

function project() {
  const dir = mkdtempSync(join(tmpdir(), 'troupe-docs-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(root, join(dir, 'node_modules', 'troupe'), 'junction');
  for (const name of ['xstate', 'zod', 'pino', '@opentelemetry', '@modelcontextprotocol']) {
    symlinkSync(join(root, 'node_modules', name), join(dir, 'node_modules', name), 'junction');
  }
  writeFileSync(join(dir, 'package.json'), '{ "type": "module" }');
  return dir;
}

// Each sample names its file on its first line. A `main.js` is run, and must print the next `text` block.
test.each(pages.filter((page) => textOf(page).includes('```js\n')))(
  'the samples in %s print what it says',
  async (page) => {
    const dir = project();
    const blocks = [...textOf(page).matchAll(/^```(js|text)\n(.*?)^```/gms)];
    let runs = 0;
    for (const [index, [, language, code]] of blocks.entries()) {
      if (language !== 'js') continue;
      const [, file] = code.match(/^\/\/ (\S+\.js)\n/);
      writeFileSync(join(dir, file), code);
      if (file !== 'main.js') continue;
      const env = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined };
      const { stdout } = await promisify(execFile)(process.execPath, [file], { cwd: dir, env });
      expect(stdout).toBe(blocks[index + 1][2]);
      runs++;
    }
    expect(runs).toBeGreaterThan(0);
  },
);

test.each(pages)('the links in %s lead somewhere', (page) => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(root, target))) return true;
    return anchor && ![...textOf(target).matchAll(/^#+ (.*)/gm)].some(([, heading]) => slug(heading) === anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
