import { type Command, Option } from 'commander';
import { dirOf, wholeNumber } from '../arguments.js';
import { follow, LONG_POLL_MS } from '../control/follow.js';
import { unlessKnown } from '../control/known-agent.js';
import { live, type Query, type Read } from '../control/reader.js';
import { examples } from '../help.js';
import { showEach } from '../show.js';
import { complain, taken } from '../terminal/output.js';
import { LEVELS, logsView } from '../views/events.js';
import { counted } from '../views/words.js';

interface LogFlags {
  level: (typeof LEVELS)[number];
  last: number;
  follow?: true;
}

async function listLogs(agent: string | undefined, flags: LogFlags, command: Command): Promise<void> {
  const dir = dirOf(command);
  const filter = { agent, level: flags.level };
  let cursor = {};

  async function printPage(read: Read, query: Query): Promise<number> {
    const { lines, next, run, missed } = await read('/v1/logs', { ...filter, ...cursor, ...query });
    if (query.last === undefined && missed > 0)
      complain(`The team dropped ${counted(missed, 'line')} before they were read.`);
    showEach(command, lines, logsView);
    cursor = { after: next, run };
    await taken();
    return lines.length;
  }

  const shown = await printPage(live(dir), { last: flags.last });
  const unknown = shown === 0 && agent !== undefined && (await unlessKnown(live(dir), agent, true));
  if (unknown && !flags.follow) throw unknown;
  if (unknown) complain(unknown.message);
  if (flags.follow) await follow(dir, async (read) => void (await printPage(read, { waitMs: LONG_POLL_MS })));
}

export function addLogs(program: Command): void {
  program
    .command('logs')
    .description("list or follow the team's log")
    .argument('[agent]', "only this agent's lines")
    .addOption(new Option('--level <level>', 'the least level to show').choices(LEVELS).default('trace'))
    .option('-n, --last <count>', 'how many of the newest lines', wholeNumber(0, 5000), 50)
    .option('-f, --follow', 'go on as new ones come, also through a restart of the team')
    .option('--json', "print pino's lines")
    .addHelpText('after', examples('troupe logs --follow', 'troupe logs grader --level warn'))
    .action(listLogs);
}
