// A team's hub in the test's process, and hosts in processes of their own, each with its own copy of the project.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { startTeam } from 'troupe';
import { expect, onTestFinished } from 'vitest';
import { startNats } from '../server.js';
import { fold } from './project/rules/fold.js';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const ROOT = here('../../../../../');

export const tallies = (count) => `...Array.from({ length: ${count} }, (_, at) => ({ agent: tally, name: 't' + at }))`;

/** Runs the `troupe` command. */
export function troupe(args, { node = [], env, root = ROOT } = {}) {
  const child = spawn(process.execPath, [...node, join(root, 'dist/cli.js'), ...args], {
    env: { ...process.env, ...env },
  });
  const run = { child, pid: child.pid, output: '', exited: once(child, 'close').then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.output += text));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await run.exited;
  });
  return run;
}

/** `children` is the source of the team's, and `more` that of its other fields. */
export async function rig(children, { more = '' } = {}) {
  const server = await startNats();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'troupe-hosts-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  let copies = 0;

  function copy() {
    const project = join(folder, `machine ${++copies}`, 'deeper/'.repeat(copies % 2), 'project');
    cpSync(here('project'), project, { recursive: true });
    symlinkSync(join(ROOT, 'node_modules'), join(project, 'node_modules'));
    writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
    const used = ['tally', 'puppet', 'alarm', 'clerk'].filter((name) => children.includes(name));
    const imports = used.map((name) => `import { ${name} } from './agents/${name}.js';`).join('\n');
    const team = `export default defineTeam({ name: 'far', children: [${children}], ${more} });`;
    writeFileSync(join(project, 'team.js'), `import { defineTeam } from 'troupe';\n${imports}\n${team}\n`);
    return project;
  }

  /** Resolves once it has reached NATS. */
  async function host(name, { project = copy(), file = 'team.js', url = server.url, flags = [], ...how } = {}) {
    const named = name ? ['--name', name] : [];
    const run = troupe(['host', join(project, file), '--nats', url, '--threads', '2', ...named, ...flags], how);
    await expect.poll(() => run.output).toContain('is ready');
    return Object.assign(run, { project });
  }

  async function hub({ project = copy(), file = 'team.js', ...options } = {}) {
    const lines = [];
    const log = { stream: { write: (line) => lines.push(JSON.parse(line)) } };
    const team = await startTeam(join(project, file), { nats: { servers: server.url }, threads: 0, log, ...options });
    onTestFinished(() => team.close({ drainMs: 0 }).catch(() => {}));
    const news = [];
    team.subscribe('troupe.*', (event) => void news.push(event));
    const told = (type) => news.filter((event) => event.type === `troupe.${type}`).map(({ data }) => data);
    const where = async () => Object.fromEntries((await team.agents()).map(({ name, machine }) => [name, machine]));
    /** How many agents run on each machine. */
    async function spread() {
      const counts = {};
      for (const { machine, status } of await team.agents()) {
        const key = status === 'running' ? machine : status;
        counts[key] = (counts[key] ?? 0) + 1;
      }
      return counts;
    }
    return { team, project, lines, told, where, spread };
  }

  return { server, folder, copy, host, hub };
}

/** Publishes numbers until `check`, which then shows that each took effect once and in order in every tally. */
export function load(team) {
  const outputs = {};
  team.subscribe('counted', ({ source, data }) => {
    outputs[source] ??= [];
    outputs[source].push(data);
  });
  const sent = [];
  let going = true;
  const publishing = (async () => {
    while (going) {
      const burst = Array.from({ length: 5 }, () => sent.push(sent.length + 1));
      await Promise.all([...burst.map((n) => team.publish('number', n)), sleep(10)]);
    }
  })();
  publishing.catch(() => {});
  onTestFinished(() => {
    going = false;
  });
  const names = async () => (await team.agents()).map(({ name }) => name).filter((name) => /^t\d/.test(name));
  return {
    /** Resolves when these tallies, or all, have taken a number that was published after this call. */
    async flowing(some) {
      const [mark, all] = [sent.length, some ?? (await names())];
      await expect.poll(() => all.filter((name) => !(outputs[name]?.length > mark))).toEqual([]);
    },
    async check() {
      going = false;
      await publishing;
      for (const name of await names()) {
        expect(await team.ask(name, 'read')).toMatchObject({ count: sent.length, hash: sent.reduce(fold, 0) });
        await expect.poll(() => outputs[name].length).toBeGreaterThanOrEqual(sent.length);
        expect(outputs[name]).toEqual(sent);
      }
    },
  };
}

export async function expectNothingCounted(team) {
  expect((await team.agents()).filter(({ restarts }) => restarts > 0)).toEqual([]);
  expect(await team.deadLetters.list()).toEqual([]);
}
