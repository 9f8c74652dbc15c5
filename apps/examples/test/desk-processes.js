import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';

const MAIN = fileURLToPath(new URL('../src/support-desk/main.ts', import.meta.url));

/** It is below the range that the system hands out, so nothing else is given it while no desk holds it. */
async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 30_000);
    const server = net.createServer().listen(port, '127.0.0.1');
    const free = await once(server, 'listening').then(Boolean, () => false);
    await new Promise((resolve) => server.close(resolve));
    if (free) return port;
  }
}

/** A socket that is bound, and from which this process accepts nothing, as systemd's is. Node has no public way. */
function heldSocket(port) {
  const handle = net._createServerHandle('127.0.0.1', port, 4);
  onTestFinished(() => handle.close());
  return handle.fd;
}

/** One folder and one port, and the desks that take turns with them. None of them outlasts the test. */
export async function deskSite({ model, inherited = false } = {}) {
  const data = mkdtempSync(join(tmpdir(), 'troupe-desk-'));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  const port = await freePort();
  const sockets = inherited ? [heldSocket(port)] : [];
  const { baseURL, apiKey } = model?.anthropic ?? {};
  const shared = {
    PATH: process.env.PATH,
    DESK_DATA: data,
    DESK_STAFF: 'dana:secret',
    ...(inherited ? { LISTEN_FDS: '1' } : { PORT: String(port) }),
    ...(model && { DESK_LIVE: '1', ANTHROPIC_BASE_URL: baseURL, ANTHROPIC_API_KEY: apiKey }),
  };
  function begin(env) {
    const options = { env: { ...shared, ...env }, stdio: ['ignore', 'pipe', 'pipe', ...sockets] };
    const child = spawn(process.execPath, ['--import', 'tsx', MAIN], options);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    const exited = once(child, 'close').then(([code, signal]) => signal ?? code);
    function kill(signal) {
      child.kill(signal);
      return exited;
    }
    onTestFinished(() => kill('SIGKILL'));
    const says = (text) => expect.poll(() => output, { timeout: 90_000 }).toContain(text);
    return { pid: child.pid, exited, kill, says, output: () => output };
  }
  return { data, url: `http://127.0.0.1:${port}`, begin };
}
