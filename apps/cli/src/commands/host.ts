import { type Command, Option } from 'commander';
import { dirOf, list, wait, wholeNumber } from '../arguments.js';
import { callTeam, STEP_MS } from '../control/client.js';
import { EXIT, Failure } from '../failure.js';
import { type LogLevel, logLevelFlag } from '../flags/log-level.js';
import { type NatsFlags, natsOptionsOf, withNatsFlags } from '../flags/nats.js';
import { examples } from '../help.js';
import { untilInterrupted } from '../run/signals.js';
import { notStarted, showLog } from '../run/start-up.js';
import { print } from '../terminal/output.js';

interface HostFlags extends NatsFlags {
  nats: string;
  name?: string;
  label?: string[];
  threads?: number;
  drain?: number;
  logLevel: LogLevel;
}

const drainFlag = () =>
  new Option('--drain <time>', 'how long running work gets to finish (default: 30s)').argParser(wait());

async function host(file: string, flags: HostFlags): Promise<void> {
  const { name, label: labels, threads, drain: drainMs, logLevel: level } = flags;
  const nats = natsOptionsOf(flags.nats, flags);
  const { startHost } = await import('troupe/nats');
  const log = { level, stream: { write: showLog } };
  const started = await startHost(file, { nats, name, labels, threads, log }).catch(async (error) => {
    throw await notStarted(error, file);
  });
  const interrupted = untilInterrupted(undefined, 'Moving its agents away.');
  print([`The host "${started.name}" is ready. Press Ctrl-C to drain it.`]);
  await Promise.race([started.closed, interrupted.then(() => started.close({ drainMs }))]).catch((error: Error) => {
    throw new Failure(EXIT.failed, error.message);
  });
  print([`The host "${started.name}" is drained.`]);
}

export function addHost(program: Command): void {
  const command = program
    .command('host')
    .description("lend this machine's threads to a team on NATS")
    .argument('<file>', 'the module whose default export is the team, or its build')
    .requiredOption('--nats <url>', "the team's NATS server")
    .option('--name <name>', "this machine's name in the team (default: its hostname)")
    .option('--label <labels>', 'what agents may ask for with `machine`, with commas', list)
    .option('--threads <count>', 'how many threads it lends (default: 8, or the cores if more)', wholeNumber(1))
    .addOption(drainFlag())
    .addOption(logLevelFlag());
  withNatsFlags(command)
    .addHelpText(
      'after',
      examples(
        'troupe host team.js --nats nats://10.0.0.5:4222',
        'troupe host team.js --nats nats://10.0.0.5:4222 --label gpu',
      ),
    )
    .action(host);
}

export function addDrain(program: Command): void {
  program
    .command('drain')
    .description("move a host's agents away, and have it exit")
    .argument('<machine>', "the host's name")
    .addOption(drainFlag())
    .addHelpText('after', examples('troupe drain box-2', 'troupe drain box-2 --drain 2m'))
    .action(async (name: string, { drain: drainMs }: { drain?: number }, command: Command) => {
      await callTeam(dirOf(command), '/v1/drain', { body: { name, drainMs }, waitMs: STEP_MS + (drainMs ?? 0) });
      print([`Drained "${name}".`]);
    });
}
