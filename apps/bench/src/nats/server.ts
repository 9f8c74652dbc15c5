import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { withScratch } from '../scratch.js';

/** As in `nats-server: v2.9.10`, or nothing if there is none on the PATH. */
export function serverVersion(): string | undefined {
  return spawnSync('nats-server', ['--version'], { encoding: 'utf8' }).stdout?.match(/ v(\S+)/)?.[1];
}

/** Runs `work` beside a new server on a free loopback port, with JetStream's store on a disk. */
export function withServer<Value>(work: (url: string) => Promise<Value>): Promise<Value> {
  return withScratch(async (dir) => {
    const flags = ['--addr', '127.0.0.1', '--port', '-1', '--jetstream', '--store_dir', dir];
    const server = spawn('nats-server', flags, { stdio: ['ignore', 'ignore', 'pipe'] });
    const ended = once(server, 'close');
    try {
      const address = await new Promise<string>((resolve, reject) => {
        ended.then(() => reject(new Error('nats-server ended before it listened.')), reject);
        createInterface(server.stderr).on('line', (line) => {
          const [, found] = /client connections on (\S+)/.exec(line) ?? [];
          if (found) resolve(found);
        });
      });
      return await work(`nats://${address}`);
    } finally {
      server.kill('SIGKILL');
      await ended;
    }
  });
}
