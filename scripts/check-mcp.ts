// Runs MCP's own conformance suite against `troupe mcp --http`. It fails on any check that applies and does not pass.
import { type ChildProcess, execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** The suite needs a newer Node than Troupe does, so both are installed apart from the project's dependencies. */
const TOOLS = { node: '24.24.0', '@modelcontextprotocol/conformance': '0.2.0-alpha.12' };
const DEADLINE_MS = 600_000;

/** These must have run. The last two also hold checks that do not apply. */
const APPLY = [
  'server-initialize',
  'server-session-lifecycle',
  'ping',
  'tools-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
  'http-header-validation',
  'server-stateless',
  'caching',
];

/** Why a check may fail: the scenarios for which the reason can hold, and what the suite then says. */
const EXCUSES: [why: string, scenario: RegExp, message: RegExp][] = [
  [
    'needs a capability that is not declared',
    /^(resources|prompts|completion|logging|caching)|logging$/,
    /Method not found/,
  ],
  [
    "needs one of the suite's own tools",
    /./,
    /Tool '?(test|json_schema)_\w+'? not found|^Not testable: server (does not list|exposes no)/,
  ],
  ['needs the tasks extension', /^tasks-/, /./],
  ["needs one of the suite's own tools or prompts", /^input-required-result-/, /./],
];

interface Check {
  id: string;
  status: string;
  errorMessage?: string;
}

const started: ChildProcess[] = [];

/** Starts a command of Troupe's, and resolves with the groups of `ready` once it has printed that. */
async function troupe(args: string[], ready: RegExp): Promise<string[]> {
  const env = { ...process.env, TROUPE_MCP_TOKEN: '', TROUPE_TOKEN: '', TROUPE_URL: '' };
  const child = spawn(process.execPath, ['dist/cli.js', ...args], { env, stdio: 'pipe', timeout: DEADLINE_MS });
  started.push(child);
  let [printed, complaints] = ['', ''];
  child.stderr.on('data', (text) => (complaints += text));
  for await (const text of child.stdout.iterator({ destroyOnReturn: false })) {
    printed += text;
    const found = ready.exec(printed);
    if (found) return found.slice(1);
  }
  throw new Error(`"troupe ${args[0]}" ended before it was ready. ${complaints}`);
}

/** The suite cannot send a token, so this adds it. All else passes unchanged, the Host and the Origin too. */
async function relayTo(url: string, token: string) {
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const passed = request(url, { method: incoming.method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode as number, answer.headers).flushHeaders();
      answer.pipe(outgoing);
    });
    outgoing.once('close', () => passed.destroy());
    incoming.pipe(passed.on('error', () => outgoing.destroy()));
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${(relay.address() as AddressInfo).port}/mcp`;
}

async function runSuite(home: string, url: string, results: string): Promise<void> {
  const node = join(home, 'node_modules/node/bin/node');
  const suite = join(home, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
  const args = [suite, 'server', '--url', url, '--suite', 'all', '--output-dir', results];
  await once(spawn(node, args, { stdio: 'ignore', timeout: DEADLINE_MS }), 'exit');
}

/** Prints a line for each scenario, and returns what is wrong. */
async function judge(results: string): Promise<string[]> {
  const faults: string[] = [];
  const unseen = new Set(APPLY);
  for (const folder of (await readdir(results)).sort()) {
    const scenario = folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, '');
    const checks: Check[] = JSON.parse(await readFile(join(results, folder, 'checks.json'), 'utf8'));
    const counts = new Map<string, number>();
    for (const { id, status, errorMessage = '' } of checks.filter(({ status }) => status !== 'INFO')) {
      // Whatever the scenario, each message must fit the protocol's schema.
      const excuses = status === 'FAILURE' && id !== 'wire-schema-valid' ? EXCUSES : [];
      const [why] = excuses.find(([, name, message]) => name.test(scenario) && message.test(errorMessage)) ?? [];
      if (status === 'FAILURE' && !why) faults.push(`${scenario}, ${id}: ${errorMessage}`);
      const outcome = why ?? (status === 'SUCCESS' ? 'passed' : status.toLowerCase());
      counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
    }
    if (counts.has('passed')) unseen.delete(scenario);
    console.log(scenario.padEnd(48), [...counts].map(([outcome, count]) => `${outcome}: ${count}`).join('; '));
  }
  return [...faults, ...[...unseen].map((scenario) => `${scenario} did not run.`)];
}

const work = await mkdtemp(join(tmpdir(), 'troupe-mcp-'));
try {
  await writeFile(join(work, 'package.json'), JSON.stringify({ private: true, dependencies: TOOLS }));
  execSync('npm install --prefix . --no-audit --no-fund --loglevel error', { cwd: work, stdio: 'inherit' });
  const dir = ['--dir', join(work, 'team')];
  await troupe(['run', 'packages/bridges/test/mcp/team.js', ...dir], /is running/);
  const flags = ['--name', 'ann', '--role', 'editor', '--http', '0'];
  const [url = '', token = ''] = await troupe(['mcp', ...flags, ...dir], /(http:\S+)\n.* (\S+)\n/);
  await runSuite(work, await relayTo(url, token), join(work, 'results'));
  const faults = await judge(join(work, 'results'));
  console.log(faults.length > 0 ? `\nFailed:\n${faults.join('\n')}` : '\nEvery check that applies has passed.');
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  for (const child of started.reverse()) if (child.kill()) await once(child, 'exit');
  await rm(work, { recursive: true, force: true });
}
