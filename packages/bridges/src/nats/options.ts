// Importing `troupe` loads this file, so it takes only types from the NATS client.
import type { NodeConnectionOptions } from '@nats-io/transport-node';
import * as z from 'zod';

/** Beside the three below, it takes all options of the NATS client, such as `user`, `pass`, `token` and `tls`. */
export interface NatsOptions extends NodeConnectionOptions {
  /** One address or several, as in `nats://10.0.0.5:4222`. An address may hold `USER:PASSWORD@` or `TOKEN@`. */
  servers: string | string[];
  /** The path of a NATS credentials file. */
  creds?: string;
  /** How many servers keep a copy of a new team's journal. The default is 3 in a cluster, and otherwise 1. */
  replicas?: number;
}

const address = z.string().min(1);

export const natsSchema = z.looseObject({
  servers: z.union([address, z.array(address).min(1)], 'expected an address such as nats://127.0.0.1:4222, or a list'),
  creds: z.string().min(1).optional(),
  replicas: z.int().min(1).max(5).optional(),
});
