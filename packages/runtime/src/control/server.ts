import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rename, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { asTroupeError } from '@troupe/core';
import type { Lifetime } from '../lifetime.js';
import type { Team } from '../team.js';
import type { TeamOptions } from '../team-options.js';
import { controlRoutes } from './routes.js';

/** How long the answers that are on their way, such as the one to a close, have to leave. */
const LAST_ANSWERS_MS = 500;

/** A reader never sees half the file, and it is the owner's alone even if an earlier one was not. */
async function writePrivately(file: string, text: string): Promise<void> {
  const draft = `${file}.new`;
  await rm(draft, { force: true });
  await writeFile(draft, text, { mode: 0o600 });
  await rename(draft, file);
}

/** Serves the control API until the team closes, with its address and token in `control.json`. */
export async function serveControl(lifetime: Lifetime, team: Team, { dir, control }: TeamOptions): Promise<void> {
  const given = typeof control === 'object' ? control : {};
  const { host = '127.0.0.1', port = 0, token = randomBytes(24).toString('base64url') } = given;
  const file = resolve(dir as string, 'control.json');
  // By default the adapter replaces the process's Request and Response, which are the user's too.
  const server = createServer(
    getRequestListener(controlRoutes(lifetime, team, token).fetch, { overrideGlobalObjects: false }),
  );
  const stop = () => {
    server.close();
    setTimeout(() => server.closeAllConnections(), LAST_ANSWERS_MS).unref();
  };
  lifetime.closed.then(stop, stop);
  lifetime.beforeUnlock(() => rm(file, { force: true }));
  try {
    await once(server.listen(port, host), 'listening');
    const url = `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
    await writePrivately(file, `${JSON.stringify({ url, token })}\n`);
  } catch (error) {
    throw asTroupeError(error, 'CONTROL_FAILED', `Could not serve the control API on ${host}:${port}`);
  }
}
