import { type Command, Option } from 'commander';
import { duration, wholeNumber } from '../arguments.js';
import { EXIT, Failure } from '../failure.js';

export interface QuotaFlags {
  present?: number;
  tasks?: number;
  messages?: number;
  tokens?: number;
  per?: 'hour' | 'day' | 'month';
}

/** The flags that make up a quota, for each command that takes one. */
export function withQuotaFlags(command: Command): Command {
  return command
    .option('--present <time>', 'quota: the most time present, as 30m, 8h or 3d', duration)
    .option('--tasks <count>', 'quota: the most tasks', wholeNumber(0))
    .option('--messages <count>', 'quota: the most messages', wholeNumber(0))
    .option('--tokens <count>', 'quota: the most tokens', wholeNumber(0))
    .addOption(
      new Option('--per <period>', 'when the quota renews (default: never)').choices(['hour', 'day', 'month']),
    );
}

/** Nothing, if none of the flags was given. */
export function quotaIn({ present: presentMs, tasks, messages, tokens, per }: QuotaFlags) {
  const amounts = { presentMs, tasks, messages, tokens };
  if (Object.values(amounts).some((amount) => amount !== undefined)) return { ...amounts, per };
  if (per) throw new Failure(EXIT.usage, 'With --per, give --present, --tasks, --messages or --tokens.');
  return undefined;
}
