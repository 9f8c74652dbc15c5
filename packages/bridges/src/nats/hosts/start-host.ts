import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { nameSchema } from '@troupe/core';
import type { TeamOptions } from '@troupe/runtime';
import {
  checkOptions,
  DEFAULT_DRAIN_MS,
  LocalMachine,
  landmarksOf,
  loadTeam,
  logSchema,
  openLog,
  Vault,
} from '@troupe/runtime/for-bridges';
import * as z from 'zod';
import { connectCore } from '../connection.js';
import { type NatsOptions, natsSchema } from '../options.js';
import { Lender } from './lender.js';

export interface HostOptions {
  nats: NatsOptions;
  /** The default is the hostname. If another machine of the team has it, this one gets it with a number. */
  name?: string;
  /** An agent's `machine` option matches the name or any of these. */
  labels?: readonly string[];
  /** How many threads its agents may share. The default is 8, or the number of cores if that is more. */
  threads?: number;
  /** For the host's own lines. Those of its agents go to the team's log. */
  log?: TeamOptions['log'];
}

export interface Host {
  /** The name that the hub has given it, or until then the one that it asks for. */
  readonly name: string;
  /** Has its agents move away, each when its running work is finished or after `drainMs`. The default is 30 s. */
  close(options?: { drainMs?: number }): Promise<void>;
  /** Resolves once it has been drained. Rejects with `HOST_REFUSED` if its code is not the hub's. */
  readonly closed: Promise<void>;
}

const hostOptionsSchema = z.strictObject({
  nats: natsSchema,
  name: nameSchema.optional(),
  labels: z.array(nameSchema).optional(),
  threads: z.int().positive().optional(),
  log: logSchema.optional(),
});

const closeOptionsSchema = z.strictObject({ drainMs: z.number().nonnegative().optional() });

/**
 * Lends this machine's threads to a team on NATS. `file` is the module whose default export is the team, or its build.
 * Resolves once NATS is reached. The team need not be running: the host joins each hub that comes.
 */
export async function startHost(file: string, options: HostOptions): Promise<Host> {
  const { name = hostname(), labels = [], threads, log } = checkOptions(hostOptionsSchema, options, 'startHost');
  const { definition, entry } = await loadTeam(resolve(file));
  const team = definition.name;
  const nats = await connectCore({ name: `troupe host ${name} of ${team}`, ...options.nats });
  const machine = new LocalMachine(name, threads);
  const landmarks = landmarksOf({ entry }, definition);
  const offer = { name, labels, threads: machine.threads, cores: machine.cores, landmarks };
  const { logger } = openLog(team, new Vault(), undefined, log);
  const lender = new Lender({ team, nats, machine, offer, log: logger });
  return {
    get name() {
      return lender.name;
    },
    close: async (how) => lender.drain(checkOptions(closeOptionsSchema, how, 'close').drainMs ?? DEFAULT_DRAIN_MS),
    closed: lender.closed,
  };
}
