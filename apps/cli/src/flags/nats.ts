// How every command that talks to NATS is told its way in.
import { type Command, Option } from 'commander';
import type { NatsOptions } from 'troupe/nats';
import { wholeNumber } from '../arguments.js';
import { EXIT, Failure } from '../failure.js';

export interface NatsFlags {
  natsCreds?: string;
  natsCa?: string;
  natsCert?: string;
  natsKey?: string;
  natsReplicas?: number;
}

/** Adds the flags that go with a NATS address. The flag for the address is the command's own. */
export function withNatsFlags(command: Command): Command {
  return command
    .option('--nats-creds <file>', 'a NATS credentials file; or set NATS_USER and NATS_PASSWORD, or NATS_TOKEN')
    .option('--nats-ca <file>', "the authority that signed the NATS server's certificate")
    .option('--nats-cert <file>', 'a certificate to show to NATS')
    .option('--nats-key <file>', 'the key of that certificate');
}

/** For a command that may make a team's journal. */
export const replicasFlag = (): Option =>
  new Option('--nats-replicas <count>', 'copies of a new journal (default: 3 in a cluster, else 1)').argParser(
    wholeNumber(1, 5),
  );

/** Passwords come from the environment, since other users can read a command line. */
export function natsOptionsOf(servers: string, flags: NatsFlags): NatsOptions {
  const { natsCreds: creds, natsCa: caFile, natsCert: certFile, natsKey: keyFile, natsReplicas: replicas } = flags;
  if (!certFile !== !keyFile) throw new Failure(EXIT.usage, '--nats-cert and --nats-key go together.');
  const { NATS_USER: user, NATS_PASSWORD: pass, NATS_TOKEN: token } = process.env;
  const tls = (caFile || certFile) && { ...(caFile && { caFile }), ...(certFile && { certFile, keyFile }) };
  return { servers, creds, replicas, ...(user && { user, pass }), ...(token && { token }), ...(tls && { tls }) };
}

export function checkNatsFlags(flags: NatsFlags & { nats?: string }): void {
  const stray = Object.keys(flags).find((flag) => /^nats./.test(flag));
  if (flags.nats !== undefined || !stray) return;
  throw new Failure(EXIT.usage, `--nats-${stray.slice(4).toLowerCase()} needs --nats, with the server's address.`);
}
