import { type Command, Option } from 'commander';
import { dirOf, wholeNumber } from '../arguments.js';
import { readAddress } from '../control/address.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../help.js';
import { untilInterrupted } from '../run/signals.js';
import { type RunFlags, startUp } from '../run/start-up.js';
import { print } from '../terminal/output.js';

const LOG_LEVELS: RunFlags['logLevel'][] = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'];

async function run(file: string, dir: string, flags: RunFlags): Promise<void> {
  const interrupted = untilInterrupted();
  const team = await startUp(file, dir, flags, interrupted);
  if (!team) return;
  const closed = team.closed.catch((error: Error) => {
    throw new Failure(EXIT.failed, `Team "${team.name}" had to close. ${error.message}`);
  });
  const announced = readAddress(dir).then(
    ({ url }) => print([`Team "${team.name}" is running in ${dir}, with its control API at ${url}`]),
    // It was closed while it started, and has taken control.json away.
    () => {},
  );
  await Promise.all([announced, Promise.race([closed, interrupted])]);
  await Promise.all([team.close(), closed]);
}

export function addRun(program: Command): void {
  program
    .command('run')
    .description('run a team until Ctrl-C or "troupe down"')
    .argument('<file>', 'a JavaScript or TypeScript module whose default export is a team')
    .option('--port <number>', "the control API's port (default: any free one)", wholeNumber(0, 65_535))
    .option('--threads <count>', 'how many threads the agents share (default: 8, or the cores if more)', wholeNumber(1))
    .option('--wait-for-lock <ms>', 'how long to wait for another process to let go of the folder', wholeNumber(0))
    .addOption(new Option('--log-level <level>', 'the least level to log').choices(LOG_LEVELS).default('info'))
    .addHelpText('after', examples('troupe run team.ts', 'troupe run team.js --dir data/support --log-level warn'))
    .action((file: string, flags: RunFlags, command: Command) => run(file, dirOf(command), flags));
}
