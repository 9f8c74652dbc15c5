import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

const manifestIn = (folder) => JSON.parse(fs.readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));

/** Nothing of the test runner's or of the machine's own may steer a build, or reach a model. */
const ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(ANTHROPIC_|TROUPE_|NODE_|npm_|FORCE_COLOR)/.test(name)),
  ),
  NEXT_TELEMETRY_DISABLED: '1',
  NO_COLOR: '1',
};

/** The folder, from the root, in which Node would find a package from this one. */
function find(name, from) {
  const folder = join(from, 'node_modules', name);
  if (fs.existsSync(join(ROOT, folder))) return folder;
  return from === '.' ? undefined : find(name, dirname(from));
}

/** The folders of what npm would install for these packages. */
function closureOf(names) {
  const folders = new Set(names.map((name) => find(name, '.')));
  for (const folder of folders) {
    const { dependencies, optionalDependencies } = manifestIn(folder);
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
      const found = find(name, folder);
      if (found) folders.add(found);
    }
  }
  return folders;
}

/** A file tracer follows symbolic links out of a project, so these are hard links, or copies on another disk. */
function mirror(from, to) {
  fs.mkdirSync(to, { recursive: true });
  const put = fs.statSync(from).dev === fs.statSync(to).dev ? fs.linkSync : fs.copyFileSync;
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isFile()) put(source, copy);
    else if (entry.isDirectory() && entry.name !== 'node_modules') mirror(source, copy);
  }
}

/** A user's project in a folder of its own, which `end` takes away with every process that was started in it. */
export function createProject() {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'troupe bundling ')));
  const path = (...names) => join(root, ...names);
  const processes = [];

  function start(args, { cwd = '.', env } = {}) {
    const child = spawn(process.execPath, args, { cwd: path(cwd), env: { ...ENV, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    processes.push({ child, ended });
    /** Resolves with the first match in what it prints, and rejects if it ends without one. */
    const printed = (pattern) =>
      new Promise((found, reject) => {
        const look = () => pattern.test(output.stdout) && found(pattern.exec(output.stdout));
        child.stdout.on('data', look);
        look();
        ended.then(({ stdout, stderr }) => reject(new Error(`It ended without ${pattern}:\n${stdout}${stderr}`)));
      });
    return { child, output, ended, printed };
  }

  return {
    path,
    start,
    node: (...args) => start(args).ended,
    troupe: (...args) => start([path('node_modules/troupe/dist/cli.js'), ...args]).ended,
    has: (name) => fs.existsSync(path(name)),
    read: (name) => fs.readFileSync(path(name), 'utf8'),
    copy: (from, to) => fs.cpSync(from, path(to), { recursive: true }),
    move: (from, to) => fs.renameSync(path(from), resolve(root, to)),
    remove(...names) {
      for (const name of names) fs.rmSync(path(name), { recursive: true });
    },
    write(files) {
      for (const [name, text] of Object.entries(files)) {
        fs.mkdirSync(dirname(path(name)), { recursive: true });
        fs.writeFileSync(path(name), text);
      }
    },
    /** Lays out what `npm install` makes of the packed `troupe` and these packages, with no network. */
    install(...packages) {
      const { files, dependencies, peerDependencies } = manifestIn('.');
      for (const name of [...files, 'package.json']) this.copy(join(ROOT, name), join('node_modules/troupe', name));
      const names = [...Object.keys({ ...dependencies, ...peerDependencies }), ...packages];
      for (const folder of closureOf(names)) mirror(join(ROOT, folder), path(folder));
    },
    async end() {
      for (const { child } of processes) child.kill('SIGKILL');
      await Promise.all(processes.map(({ ended }) => ended));
      fs.rmSync(root, { recursive: true, force: true });
    },
  };
}
