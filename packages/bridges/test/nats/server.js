// Real NATS servers for tests, each on a free loopback port.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { describe as anyDescribe, test as anyTest, onTestFinished } from 'vitest';

const NO_SERVER = "The NATS tests need nats-server on the PATH, such as Debian's package of that name.";
const missing = spawnSync('nats-server', ['--version']).status !== 0;
if (missing && process.env.CI) throw new Error(NO_SERVER);
if (missing) process.stderr.write(`Skipped. ${NO_SERVER}\n`);

export const test = anyTest.skipIf(missing);
export const describe = anyDescribe.skipIf(missing);

/** A port that no other test is given while its server is down: they are below those that the system hands out. */
export async function reservePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 10_000);
    // Holding the port 10,000 above is what reserves it.
    const [probe, guard] = [createServer(), createServer()];
    const listens = (server, at) => once(server.listen(at, '127.0.0.1'), 'listening').then(Boolean, () => false);
    const free = (await listens(guard, port + 10_000)) && (await listens(probe, port));
    await new Promise((resolve) => probe.close(resolve));
    if (free) {
      onTestFinished(() => void guard.close());
      return port;
    }
    guard.close();
  }
}

/** Starts a server that is ended when the test is. `config` is more of its configuration file. */
export async function startNats({ jetstream = true, config = '' } = {}) {
  const port = await reservePort();
  const dir = mkdtempSync(join(tmpdir(), 'troupe-nats-'));
  const file = join(dir, 'nats.conf');
  writeFileSync(file, `listen: 127.0.0.1:${port}\n${config}\n`);
  let child;
  const server = {
    port,
    dir,
    url: `nats://127.0.0.1:${port}`,
    /** What it has logged, over all its runs. */
    lines: [],
    /** Starts it again, on the same port and store. */
    start() {
      const flags = jetstream ? ['--jetstream', '--store_dir', dir] : [];
      child = spawn('nats-server', ['--config', file, ...flags], { stdio: ['ignore', 'ignore', 'pipe'] });
      return new Promise((resolve, reject) => {
        child.once('close', () => reject(new Error(`nats-server ended:\n${server.lines.join('\n')}`)));
        createInterface(child.stderr).on('line', (line) => {
          server.lines.push(line);
          if (line.includes('Server is ready')) resolve();
        });
      });
    },
    async kill(signal = 'SIGKILL') {
      if (child.exitCode === null && child.signalCode === null && child.kill(signal)) await once(child, 'exit');
    },
  };
  onTestFinished(async () => {
    await server.kill();
    rmSync(dir, { recursive: true, force: true });
  });
  await server.start();
  return server;
}

/** Three servers. They have yet to elect a leader when this resolves. */
export async function startCluster() {
  const ports = [await reservePort(), await reservePort(), await reservePort()];
  const routes = JSON.stringify(ports.map((port) => `nats://127.0.0.1:${port}`));
  const servers = [];
  for (const [at, port] of ports.entries()) {
    const config = `server_name: n${at}\ncluster { name: test, listen: 127.0.0.1:${port}, routes: ${routes} }`;
    servers.push(Object.assign(await startNats({ config }), { name: `n${at}` }));
  }
  return { servers, urls: servers.map(({ url }) => url) };
}

/** A way to a server that the test can break. `freeze` holds the bytes back, as a dead link does, and `cut` hangs up. */
export async function startProxy({ port }) {
  const sockets = new Set();
  let state = 'open';
  let trigger;
  const proxy = createServer((client) => {
    if (state === 'cut') return client.destroy();
    const upstream = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from.setNoDelay());
      from.on('data', (bytes) => {
        if (!trigger || !bytes.includes(trigger.text)) return void to.write(bytes);
        trigger.resolve();
        trigger = undefined;
        freeze();
        from.unshift(bytes);
      });
      from.on('error', () => {});
      from.on('close', () => sockets.delete(from) && to.end());
      if (state === 'frozen') from.pause();
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const become = (next, act) => () => {
    state = next;
    for (const socket of sockets) socket[act]();
  };
  const cut = become('cut', 'destroy');
  const freeze = become('frozen', 'pause');
  /** Resolves when it has frozen, just before these bytes would have crossed. */
  const freezeAt = (text) => new Promise((resolve) => (trigger = { text, resolve }));
  onTestFinished(() => {
    cut();
    proxy.close();
  });
  const url = `nats://127.0.0.1:${proxy.address().port}`;
  return { url, cut, freeze, freezeAt, mend: become('open', 'resume'), state: () => state };
}
