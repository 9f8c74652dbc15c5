import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import type { McpServer } from '../../src/gateway/mcp/server.js';
import { fixturePath, serverAt } from './watched-pool.js';

const { resolve } = createRequire(import.meta.url);
const entryOf = (name: string): string => resolve(`@modelcontextprotocol/${name}/dist/index.js`);

export const filesystemIn = (folder: string): McpServer =>
  serverAt({ command: process.execPath, args: [entryOf('server-filesystem'), '.'], cwd: folder });

export const overStdio = (env?: Record<string, string>): McpServer =>
  serverAt({ command: process.execPath, args: [entryOf('server-everything'), 'stdio'], env });

export async function overHttp(port = 0): Promise<{ server: McpServer; child: ChildProcess; port: number }> {
  const child = fork(entryOf('server-everything'), ['streamableHttp'], {
    execArgv: ['--import', pathToFileURL(fixturePath('loopback.js')).href],
    env: { PORT: String(port) },
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [bound] = await once(child, 'message');
  expect(bound.address).toBe('127.0.0.1');
  return { server: serverAt({ url: `http://127.0.0.1:${bound.port}/mcp` }), child, port: bound.port };
}
