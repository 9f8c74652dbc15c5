// Importing `troupe` loads this file, so it takes nothing from the NATS client, not even a type.
import { callable } from '@troupe/core';
import * as z from 'zod';

/** How to reach NATS. The client's timeouts and reconnects are not here, since leases and takeovers count on them. */
export interface NatsOptions {
  /** One address or several, as in `nats://10.0.0.5:4222`. An address may hold `USER:PASSWORD@` or `TOKEN@`. */
  servers: string | string[];
  user?: string;
  pass?: string;
  token?: string;
  /** The path of a NATS credentials file. */
  creds?: string;
  /** For any other login, such as an NKey's: what one of the NATS client's `…Authenticator` functions returns. */
  authenticator?(nonce?: string): unknown;
  /** Makes TLS a must, even if it is empty. The first three are PEM text, and the next three the paths of such. */
  tls?: {
    ca?: string;
    cert?: string;
    key?: string;
    caFile?: string;
    certFile?: string;
    keyFile?: string;
    /** For a server that has `handshake_first`. */
    handshakeFirst?: boolean;
  };
  /** For a user that may not subscribe to `_INBOX.>`. */
  inboxPrefix?: string;
  /** Keeps to `servers`, and does not try those that a cluster names. */
  ignoreClusterUpdates?: boolean;
  /** How many servers keep a copy of a new team's journal. The default is 3 in a cluster, and otherwise 1. */
  replicas?: number;
}

const address = z.string().min(1);
const text = z.string().optional();
const flag = z.boolean().optional();

export const natsSchema = z.strictObject({
  servers: z.union([address, z.array(address).min(1)], 'expected an address such as nats://127.0.0.1:4222, or a list'),
  user: text,
  pass: text,
  token: text,
  creds: z.string().min(1).optional(),
  authenticator: callable.optional(),
  tls: z
    .strictObject({
      ca: text,
      cert: text,
      key: text,
      caFile: text,
      certFile: text,
      keyFile: text,
      handshakeFirst: flag,
    })
    .optional(),
  inboxPrefix: z.string().min(1).optional(),
  ignoreClusterUpdates: flag,
  replicas: z.int().min(1).max(5).optional(),
});
