import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Meter } from 'troupe';
import { folderOf } from './project.js';

const CLI = join(folderOf('troupe'), 'dist', 'cli.js');
const TEAM = fileURLToPath(new URL('../provider.ts', import.meta.url));

export interface Provider {
  url: string;
  /** What it has given the shop. */
  token: string;
  meters(): Promise<Meter[]>;
  stop(): Promise<unknown>;
}

/** Runs the provider's team in a second process, with the command that its owner would type. */
export async function startProvider(scratch: string): Promise<Provider> {
  const [dir, callers] = [join(scratch, 'provider'), join(scratch, 'callers.json')];
  await writeFile(callers, JSON.stringify({ shop: { tokenEnv: 'SHOP_TOKEN' } }));
  const token = randomUUID();
  const args = [CLI, 'run', TEAM, '--dir', dir, '--a2a', 'insight', '--a2a-callers', callers, '--log-level', 'warn'];
  const env = { ...process.env, SHOP_TOKEN: token };
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  for await (const line of createInterface(child.stdout)) {
    const [, url] = /served over A2A at (\S+)/.exec(line) ?? [];
    if (!url) continue;
    return {
      url,
      token,
      async meters() {
        const { stdout } = await promisify(execFile)(process.execPath, [CLI, 'usage', '--dir', dir, '--json']);
        return JSON.parse(stdout).meters;
      },
      stop() {
        child.kill();
        return exited;
      },
    };
  }
  throw new Error("The provider's process ended before it served its analyst.");
}
