import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import type { ToolResult } from '../../src/content.js';
import { McpPool } from '../../src/gateway/mcp/pool.js';
import type { McpAddress, McpServer } from '../../src/gateway/mcp/server.js';

export const fixturePath = (name: string): string => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

export const serverAt = (address: McpAddress, timeoutMs = 30_000): McpServer => ({ name: 'test', address, timeoutMs });

export const fixture = (flags: string[] = [], env?: Record<string, string>): McpServer =>
  serverAt({ command: process.execPath, args: [fixturePath('server.js'), ...flags], env });

/** The second command keeps the shell from replacing itself with the server. */
export const wrappedFixture = (flags: string[] = []): McpServer =>
  serverAt({ command: 'sh', args: ['-c', '"$@"; true', 'sh', process.execPath, fixturePath('server.js'), ...flags] });

/** A zombie has ended, and only waits for whoever adopted it. */
export const isAlive = (pid: number): boolean =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());

export interface WatchedPool {
  pool: McpPool;
  logs: string[];
  started: number[];
  ended: number[];
  call(server: McpServer, tool: string, input?: unknown): Promise<ToolResult>;
  pidOf(server: McpServer): Promise<number>;
  namesOf(server: McpServer): Promise<string[]>;
}

/** A pool that records what it reports, and is closed when the test ends. */
export function watchedPool(): WatchedPool {
  const logs: string[] = [];
  const started: number[] = [];
  const ended: number[] = [];
  const pool = new McpPool({
    log: (level, message) => logs.push(`${level}: ${message}`),
    process: (pid, running) => (running ? started : ended).push(pid),
  });
  onTestFinished(() => pool.close());
  const call: WatchedPool['call'] = (server, tool, input = {}) =>
    pool.call(server, tool, input, new AbortController().signal);
  return {
    pool,
    logs,
    started,
    ended,
    call,
    pidOf: async (server) => Number((await call(server, 'pid')).text),
    namesOf: async (server) => (await pool.tools(server)).map(({ name }) => name),
  };
}
