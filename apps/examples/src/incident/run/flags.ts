import { InvalidArgumentError } from 'commander';
import { checkModel, commandFor } from '../../program/command-line.js';
import { InputError } from '../../program/input-error.js';

export interface Flags {
  dir?: string;
  owner?: string;
  approve: number[];
  reject: number[];
  by?: string;
  model?: string;
  utcOffset: string;
  year?: number;
}

const matching = (form: RegExp, advice: string) => (value: string) => {
  if (!form.test(value)) throw new InvalidArgumentError(advice);
  return value;
};

const person = matching(/^(?!(troupe|outside)$)[^\s\p{Cc}]([^\p{Cc}]{0,99}[^\s\p{Cc}])?$/u, "Give a person's name.");
const offset = matching(/^[+-][01]\d:[0-5]\d$/, 'Write it as +02:00 or -05:00.');
const year = (value: string) => Number(matching(/^(19|20)\d\d$/, 'Write it in four digits.')(value));
const list = matching(/^\d+(,\d+)*$/, "Give an incident's number, or several: 1,3.");
const numbers = (value: string, before: number[] = []) => [...before, ...list(value).split(',').map(Number)];

export function parseFlags(): { paths: string[]; flags: Flags } {
  const command = commandFor('npm run incident --')
    .description('A team of agents looks for incidents in your logs. It only reads, and runs nothing on your systems.')
    .argument('[paths...]', 'log files, or folders of them')
    .option('--dir <folder>', 'keep the investigation here, to decide on a later run')
    .option('--owner <name>', 'the person who decides on remediation (default: your user name)', person)
    .option('--approve <numbers>', 'approve the remediation of these incidents, on a later run', numbers)
    .option('--reject <numbers>', 'reject it', numbers)
    .option('--by <name>', 'who is deciding; it must be the owner', person)
    .option('--model <name>', 'let Claude draft; this sends log lines to the API, with ANTHROPIC_API_KEY')
    .option('--utc-offset <offset>', 'the zone of timestamps that name none', offset, '+00:00')
    .option('--year <year>', "the year of timestamps that name none (default: by the file's date)", year)
    .parse();
  const flags: Flags = { approve: [], reject: [], ...command.opts<Omit<Flags, 'approve' | 'reject'>>() };
  const { approve, reject, dir, by } = flags;
  if (command.args.length === 0 && !dir) throw new InputError('Name your logs: npm run incident -- FILE_OR_FOLDER…');
  if (approve.length + reject.length > 0 && !(dir && by)) {
    throw new InputError('To decide, give the --dir of an earlier run, and your name with --by.');
  }
  const both = approve.find((rank) => reject.includes(rank));
  if (both !== undefined) throw new InputError(`Give ${both} to --approve or to --reject, not both.`);
  checkModel(flags.model, 'draft by rules');
  return { paths: command.args, flags };
}
