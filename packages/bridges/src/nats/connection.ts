import { readFile } from 'node:fs/promises';
import { AuthorizationError, connect, credsAuthenticator, type NatsConnection } from '@nats-io/transport-node';
import { messageOf, TroupeError } from '@troupe/core';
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

/** An open connection to servers that have JetStream. */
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

export async function connectNats({ servers: given, creds, replicas, ...rest }: NatsOptions): Promise<Nats> {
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
  if (!connection.info?.jetstream) {
    await connection.close();
    throw new TroupeError('NATS_FAILED', `${where} has no JetStream. Start nats-server with --jetstream.`);
  }
  return { connection, where, replicas: replicas ?? (connection.info.cluster ? 3 : 1) };
}
