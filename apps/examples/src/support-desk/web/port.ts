import { once } from 'node:events';
import type { Server } from 'node:http';

/** systemd passes a socket as the first descriptor after standard error. */
const INHERITED = { fd: 3 };
const FINISH_MS = 2000;

/** Listens on the socket that systemd holds, if there is one, and resolves with the server's URL. */
export async function takePort(server: Server, own: { host: string; port: number }): Promise<string> {
  await once(server.listen(process.env.LISTEN_FDS === '1' ? INHERITED : own), 'listening');
  const at = server.address();
  if (typeof at !== 'object' || !at) return String(at);
  return `http://${at.family === 'IPv6' ? `[${at.address}]` : at.address}:${at.port}`;
}

/** Takes no more connections, and lets the requests that have begun finish. */
export async function leavePort(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), 20);
  const deadline = setTimeout(() => server.closeAllConnections(), FINISH_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(deadline);
}
