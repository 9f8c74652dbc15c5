import { readFile } from 'node:fs/promises';
import {
  AuthorizationError,
  connect,
  credsAuthenticator,
  type NatsConnection,
  RequestError,
} from '@nats-io/transport-node';
import { messageOf, TroupeError } from '@troupe/core';
import { within } from '@troupe/runtime/for-bridges';
import { readAddresses } from './address.js';
import type { NatsOptions } from './options.js';

/** A silent server is given up for another within four seconds, and one that is away is tried for ever. */
const DEFAULTS = {
  timeout: 5000,
  pingInterval: 1000,
  maxPingOut: 3,
  maxReconnectAttempts: -1,
  reconnectTimeWait: 250,
  // Otherwise each request makes an `Error`, only for its stack.
  noAsyncTraces: true,
};

const FLUSH_MS = 1000;

/** JetStream's codes for an account, and for a server, that does not have it. */
const NOT_ENABLED = [10039, 10076];

/** The server's monitoring shows the `name`. */
type Named = NatsOptions & { name?: string };

export interface Nats {
  connection: NatsConnection;
  /** For messages, as in `NATS at 10.0.0.5:4222`. It holds no password. */
  where: string;
  /** For the streams that are made. */
  replicas: number;
}

function adviceFor(error: unknown): string {
  if (error instanceof AuthorizationError) return 'Check the user and password, the token or the credentials file.';
  if (/tls|ssl|cert/i.test(messageOf(error))) return 'Check the TLS settings on both sides.';
  return 'Check the address, and that nats-server is running.';
}

/** For a host, which needs no JetStream. */
export async function connectCore({ servers: given, creds, replicas, ...rest }: Named): Promise<Nats> {
  const { servers, login } = readAddresses(given);
  const where = `NATS at ${servers.join(', ')}`;
  const set = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== undefined));
  let connection: NatsConnection;
  try {
    const fromFile = creds && { authenticator: credsAuthenticator(await readFile(creds)) };
    connection = await connect({ ...DEFAULTS, ...login, ...fromFile, ...set, servers });
  } catch (cause) {
    const message = `Could not connect to ${where}: ${messageOf(cause)}. ${adviceFor(cause)}`;
    throw new TroupeError('NATS_FAILED', message, { cause });
  }
  return { connection, where, replicas: replicas ?? (connection.info?.cluster ? 3 : 1) };
}

/** Resolves when the server has all that was published, or has been waited for long enough. */
export async function flushBriefly(connection: NatsConnection): Promise<void> {
  await within(FLUSH_MS, connection.flush()).catch(() => {});
}

/** A leaf node, or a cluster's member without a store, passes requests on to the servers that have one. */
async function lacksJetStream(connection: NatsConnection): Promise<boolean> {
  if (connection.info?.jetstream) return false;
  try {
    const answer = await connection.request('$JS.API.INFO', '', { timeout: DEFAULTS.timeout });
    return NOT_ENABLED.includes(answer.json<{ error?: { err_code: number } }>().error?.err_code ?? 0);
  } catch (error) {
    // Silence may be an election, which whoever uses JetStream next waits out.
    return error instanceof RequestError && error.isNoResponders();
  }
}

/** Connects to servers through which JetStream can be reached. */
export async function connectNats(options: Named): Promise<Nats> {
  const nats = await connectCore(options);
  if (!(await lacksJetStream(nats.connection))) return nats;
  await nats.connection.close();
  const advice = 'Start nats-server with --jetstream. A leaf node needs default_js_domain to pass requests on.';
  throw new TroupeError('NATS_FAILED', `${nats.where} has no JetStream. ${advice}`);
}
