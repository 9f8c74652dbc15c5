// What the team, its guests and its callers have used.
import type { Reads } from '@troupe/troupe/control-api';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { dirOf } from '../arguments.js';
import { liveOrStored } from '../control/reader.js';
import { examples } from '../help.js';
import { show } from '../show.js';
import { escapeLine } from '../terminal/escape.js';
import { usageView } from '../views/usage.js';

type Days = { since?: string; until?: string };

const COLUMNS = ['name', 'kind', 'from', 'presentMs', 'tasks', 'messages', 'tokens'];

function daysOfMonth(text: string): Days {
  const [, year, month] = /^(\d{4})-(0[1-9]|1[0-2])$/.exec(text) ?? [];
  if (!year) throw new InvalidArgumentError('Give a month such as 2026-03.');
  return { since: `${text}-01`, until: `${text}-${new Date(Date.UTC(Number(year), Number(month), 0)).getUTCDate()}` };
}

async function printCsv(meters: Reads['/v1/meters']): Promise<void> {
  const { stringify } = await import('csv-stringify/sync');
  const rows = meters.map((meter) => ({ ...meter, name: escapeLine(meter.name), from: escapeLine(meter.from) }));
  // A scoped package's name begins as a spreadsheet's formula does, and a guest chooses its own.
  process.stdout.write(stringify(rows, { header: true, columns: COLUMNS, escape_formulas: true }));
}

async function usage({ month, csv, ...flags }: Days & { month?: Days; csv?: true }, command: Command): Promise<void> {
  const days = month ?? { since: flags.since, until: flags.until };
  const found = await liveOrStored(dirOf(command), async (read, { running }) => {
    const [meters, models] = await Promise.all([read('/v1/meters', days), running ? read('/v1/usage') : undefined]);
    return { ...models, meters };
  });
  if (csv) await printCsv(found.meters);
  else show(command, found, (data, setting) => usageView(data, days, setting));
}

export function addUsage(program: Command): void {
  program
    .command('usage')
    .summary('show tokens, cost, budgets and meters')
    .description('show tokens, cost and budgets, and what each guest and caller has used')
    .addOption(
      new Option('--month <month>', 'the meters of one month, in UTC')
        .argParser(daysOfMonth)
        .conflicts(['since', 'until']),
    )
    .option('--since <day>', 'the meters from this day on, as 2026-03-01')
    .option('--until <day>', 'the meters up to and with this day')
    .option('--json', 'print what team.usage() returns, with team.meters() as "meters"')
    .addOption(new Option('--csv', 'print the meters as CSV').conflicts('json'))
    .addHelpText(
      'after',
      examples('troupe usage', 'troupe usage --json | jq .team.usd', 'troupe usage --month 2026-03 --csv'),
    )
    .action(usage);
}
