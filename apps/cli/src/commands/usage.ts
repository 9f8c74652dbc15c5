// What the team, its guests and its callers have used, and the quotas that bound the last two.
import type { Reads } from '@troupe/troupe/control-api';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { dirOf, duration, wholeNumber } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { liveOrStored } from '../control/reader.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../help.js';
import { show } from '../show.js';
import { escapeLine } from '../terminal/escape.js';
import { print } from '../terminal/output.js';
import { quotaText } from '../views/meters.js';
import { usageView } from '../views/usage.js';

type Days = { from?: string; to?: string };

const COLUMNS = ['name', 'kind', 'from', 'presentMs', 'tasks', 'messages', 'tokens'];

function daysOfMonth(text: string): Days {
  const [, year, month] = /^(\d{4})-(0[1-9]|1[0-2])$/.exec(text) ?? [];
  if (!year) throw new InvalidArgumentError('Give a month such as 2026-03.');
  return { from: `${text}-01`, to: `${text}-${new Date(Date.UTC(Number(year), Number(month), 0)).getUTCDate()}` };
}

async function printCsv(meters: Reads['/v1/meters']): Promise<void> {
  const { stringify } = await import('csv-stringify/sync');
  const rows = meters.map((meter) => ({ ...meter, name: escapeLine(meter.name), from: escapeLine(meter.from) }));
  // A scoped package's name begins as a spreadsheet's formula does, and a guest chooses its own.
  process.stdout.write(stringify(rows, { header: true, columns: COLUMNS, escape_formulas: true }));
}

async function usage({ month, csv, ...flags }: Days & { month?: Days; csv?: true }, command: Command): Promise<void> {
  const days = month ?? { from: flags.from, to: flags.to };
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
      new Option('--month <month>', 'the meters of one month, in UTC').argParser(daysOfMonth).conflicts(['from', 'to']),
    )
    .option('--from <day>', 'the meters from this day on, as 2026-03-01')
    .option('--to <day>', 'the meters up to and with this day')
    .option('--json', 'print what team.usage() returns, with team.meters() as "meters"')
    .addOption(new Option('--csv', 'print the meters as CSV').conflicts('json'))
    .addHelpText(
      'after',
      examples('troupe usage', 'troupe usage --json | jq .team.usd', 'troupe usage --month 2026-03 --csv'),
    )
    .action(usage);
}

export interface QuotaFlags {
  time?: number;
  tasks?: number;
  messages?: number;
  tokens?: number;
  per?: 'hour' | 'day' | 'month';
}

/** The flags that make up a quota, for each command that takes one. */
export function withQuotaFlags(command: Command): Command {
  return command
    .option('--time <time>', 'quota: the most time present, as 30m, 8h or 3d', duration)
    .option('--tasks <count>', 'quota: the most tasks', wholeNumber(0))
    .option('--messages <count>', 'quota: the most messages', wholeNumber(0))
    .option('--tokens <count>', 'quota: the most tokens', wholeNumber(0))
    .addOption(
      new Option('--per <period>', 'when the quota renews (default: never)').choices(['hour', 'day', 'month']),
    );
}

/** Nothing, if none of the flags was given. */
export function quotaIn({ time: presentMs, tasks, messages, tokens, per }: QuotaFlags) {
  const amounts = { presentMs, tasks, messages, tokens };
  if (Object.values(amounts).some((amount) => amount !== undefined)) return { ...amounts, per };
  if (per) throw new Failure(EXIT.usage, 'With --per, give --time, --tasks, --messages or --tokens.');
  return undefined;
}

async function setQuota(name: string, flags: QuotaFlags & { reset?: true }, command: Command): Promise<void> {
  const quota = quotaIn(flags) ?? null;
  if (!quota === !flags.reset) {
    const message = 'Give --time, --tasks, --messages or --tokens, or else --reset.';
    throw new Failure(EXIT.usage, message, '"troupe usage" shows the quotas.');
  }
  await callTeam(dirOf(command), '/v1/quota', { body: { name, quota } });
  print([`The quota of "${name}" is now ${quota ? quotaText(quota) : 'the one that it came with'}.`]);
}

export function addQuota(program: Command): void {
  const command = program
    .command('quota')
    .summary("replace a guest's or a caller's quota")
    .description("replace a guest's or a caller's quota, whole: a limit that is left out no longer holds")
    .argument('<name>', 'a guest or a caller');
  withQuotaFlags(command)
    .option('--reset', 'go back to the quota that it came with')
    .addHelpText(
      'after',
      examples('troupe quota analyst --time 8h --per day', 'troupe quota acme --tasks 500 --per month'),
    )
    .action(setQuota);
}
