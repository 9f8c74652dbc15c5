// Importing `troupe` loads this file, so it takes only types from the NATS client.
import type { NodeConnectionOptions } from '@nats-io/transport-node';
import { callable } from '@troupe/core';
import * as z from 'zod';

/** The client's other options are Troupe's to set, since leases and takeovers count on its timing. */
type PassedOn = 'user' | 'pass' | 'token' | 'authenticator' | 'tls' | 'inboxPrefix' | 'ignoreClusterUpdates';

/** How to reach NATS. What is not described here goes to the NATS client as it is. */
export interface NatsOptions extends Pick<NodeConnectionOptions, PassedOn> {
  /** One address or several, as in `nats://10.0.0.5:4222`. An address may hold `USER:PASSWORD@` or `TOKEN@`. */
  servers: string | string[];
  /** The path of a NATS credentials file. */
  creds?: string;
  /** How many servers keep a copy of a new team's journal. The default is 3 in a cluster, and otherwise 1. */
  replicas?: number;
}

const address = z.string().min(1);

export const natsSchema = z.strictObject({
  servers: z.union([address, z.array(address).min(1)], 'expected an address such as nats://127.0.0.1:4222, or a list'),
  creds: z.string().min(1).optional(),
  replicas: z.int().min(1).max(5).optional(),
  user: z.string().optional(),
  pass: z.string().optional(),
  token: z.string().optional(),
  authenticator: z.union([callable, z.array(callable)], 'expected an authenticator of the NATS client').optional(),
  tls: z.looseObject({}).nullish(),
  inboxPrefix: z.string().min(1).optional(),
  ignoreClusterUpdates: z.boolean().optional(),
});
