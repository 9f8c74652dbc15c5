import type { Command } from 'commander';
import { dirOf, list, wait, wholeNumber } from '../arguments.js';
import { EXIT, Failure } from '../failure.js';
import { logLevelFlag } from '../flags/log-level.js';
import { checkNatsFlags, replicasFlag, withNatsFlags } from '../flags/nats.js';
import { examples } from '../help.js';
import { announce, runTeam } from '../run/run-team.js';
import { checkServeFlags } from '../run/serve.js';
import { untilInterrupted } from '../run/signals.js';
import type { RunFlags } from '../run/start-up.js';

async function run(file: string, { watch, ...flags }: RunFlags & { watch?: true }, command: Command): Promise<void> {
  const dir = dirOf(command);
  checkServeFlags(flags);
  checkNatsFlags(flags);
  if (flags.threads === 0 && flags.nats === undefined) {
    throw new Failure(EXIT.usage, '--threads takes 1 or more, unless with --nats there are hosts to run the agents.');
  }
  if (watch) return (await import('../watch/watcher.js')).runWatched(file, dir, flags);
  await runTeam(file, dir, flags, untilInterrupted(), (name, { url }, served) => announce(name, dir, url, served));
}

export function addRun(program: Command): void {
  const command = program
    .command('run')
    .description('run a team until Ctrl-C or "troupe down"')
    .argument('<file>', 'a JavaScript or TypeScript module whose default export is a team')
    .option('-w, --watch', 'when its code changes, reopen the team, with every agent resuming from its state')
    .option('--port <number>', "the control API's port (default: any free one)", wholeNumber(0, 65_535))
    .option('--a2a <agents>', 'serve these agents over A2A, with commas between them', list)
    .option('--a2a-port <number>', "the A2A server's port (default: any free one)", wholeNumber(0, 65_535))
    .option('--a2a-host <address>', 'the address that it listens on (default: 127.0.0.1)')
    .option('--a2a-url <url>', 'where callers reach it, such as behind a proxy')
    .option('--a2a-callers <file>', "JSON with each caller's token, role and quota")
    .option('--a2a-timeout <time>', 'how long an agent has to answer a caller', wait('1ms'))
    .option('--threads <count>', 'how many threads the agents share (default: 8, or the cores if more)', wholeNumber(0))
    .option('--wait-for-lock <time>', 'how long to wait for another process to let go of the folder', wait())
    .addOption(logLevelFlag())
    .option('--nats <url>', 'keep the team in NATS, and stand by while another process runs it');
  withNatsFlags(command)
    .addOption(replicasFlag())
    .addHelpText(
      'after',
      examples(
        'troupe run team.ts --watch',
        'troupe run team.js --dir data/support --log-level warn',
        'troupe run team.js --a2a desk --a2a-port 4100',
        'troupe run team.js --nats nats://10.0.0.5:4222',
      ),
    )
    .action(run);
}
