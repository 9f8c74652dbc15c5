// The commands that change an agent's instructions, role or budget. Each change lasts until it is reset.
import { type Command, Option } from 'commander';
import { amount, dirOf, list, wholeNumber } from '../arguments.js';
import { callTeam, STEP_MS } from '../control/client.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../help.js';
import { readPlain } from '../input.js';
import { print } from '../terminal/output.js';

const reset = (...others: string[]) => new Option('--reset', 'go back to what the code says').conflicts(others);

const givenIn = (values: object) => Object.entries(values).filter(([, value]) => value !== undefined);

interface ConfigureFlags {
  instructions?: string;
  instructionsFile?: string;
  model?: string;
  tools?: string[];
  reset?: true;
}

async function configure(name: string, flags: ConfigureFlags, command: Command): Promise<void> {
  const { model, tools } = flags;
  const changes = flags.reset
    ? { instructions: null, model: null, tools: null }
    : { instructions: await readPlain(flags.instructions, flags.instructionsFile), model, tools };
  const changed = givenIn(changes).map(([key]) => key);
  if (changed.length === 0) {
    throw new Failure(
      EXIT.usage,
      'Give --instructions, --instructions-file, --model, --tools or --reset.',
      '"troupe describe AGENT" shows what holds now.',
    );
  }
  await callTeam(dirOf(command), '/v1/configure', { body: { name, changes } });
  print([`${flags.reset ? 'Reset' : 'Changed'} the ${changed.join(', ')} of "${name}", from its next turn on.`]);
}

export function addConfigure(program: Command): void {
  program
    .command('configure')
    .summary("change a Claude agent's instructions or model")
    .description("change a Claude agent's instructions, model or tools, from its next turn on")
    .argument('<agent>', "the agent's name")
    .addOption(
      new Option('--instructions <text>', 'new instructions, or - for standard input').conflicts('instructionsFile'),
    )
    .option('--instructions-file <path>', 'read them from a file')
    .option('--model <model>', 'another model')
    .option('--tools <names>', `the tools and MCP servers that it keeps, with commas; '' for none`, list)
    .addOption(reset('instructions', 'instructionsFile', 'model', 'tools'))
    .addHelpText(
      'after',
      examples(
        'troupe configure desk --instructions-file desk.md',
        'troupe configure desk --tools lookUp,files',
        'troupe configure desk --reset',
      ),
    )
    .action(configure);
}

export function addRole(program: Command): void {
  program
    .command('role')
    .description('give an agent another role')
    .argument('<agent>', "the agent's name")
    .argument('[role]', "one of the team's roles")
    .addOption(reset())
    .addHelpText('after', examples('troupe role ann editor', 'troupe role ann --reset'))
    .action(async (name: string, role: string | undefined, flags: { reset?: true }, command: Command) => {
      if ((role === undefined) === !flags.reset) throw new Failure(EXIT.usage, 'Give either a role or --reset.');
      await callTeam(dirOf(command), '/v1/role', { body: { name, role: role ?? null }, waitMs: STEP_MS });
      print([`"${name}" now has the role ${role === undefined ? 'that its code gives it' : `"${role}"`}.`]);
    });
}

interface BudgetFlags {
  tokens?: number;
  turns?: number;
  usd?: number;
  per?: string;
  conversation?: string;
  reset?: true;
}

async function setBudget(name: string | undefined, flags: BudgetFlags, command: Command): Promise<void> {
  const { tokens, turns, usd, per, conversation } = flags;
  const limits = givenIn({ tokens, turns, usd }).map(([unit, most]) => `${most} ${unit}`);
  if (limits.length === 0 && !flags.reset) {
    throw new Failure(EXIT.usage, 'Give --tokens, --turns, --usd or --reset.', '"troupe usage" shows the budgets.');
  }
  const budget = flags.reset ? null : { tokens, turns, usd, per };
  await callTeam(dirOf(command), '/v1/budget', { body: { budget, name, conversation } });
  const holder = `${conversation === undefined ? '' : `conversation "${conversation}" of `}${name === undefined ? 'the team' : `"${name}"`}`;
  const now = budget ? `${limits.join(', ')} ${per ? `each ${per}` : 'in all'}` : 'what the code says';
  print([`The budget of ${holder} is now ${now}.`]);
}

export function addBudget(program: Command): void {
  program
    .command('budget')
    .summary('replace a budget')
    .description('replace a budget, whole: a limit that is left out no longer holds')
    .argument('[name]', 'an agent or a supervisor (default: the team)')
    .option('--tokens <count>', 'the most tokens', wholeNumber(0))
    .option('--turns <count>', 'the most turns', wholeNumber(0))
    .option('--usd <amount>', 'the most dollars', amount)
    .addOption(new Option('--per <period>', 'when it renews (default: never)').choices(['hour', 'day', 'month']))
    .option('--conversation <key>', "one of the agent's conversations")
    .addOption(reset('tokens', 'turns', 'usd', 'per'))
    .addHelpText(
      'after',
      examples('troupe budget --usd 20 --per day', 'troupe budget desk --turns 500', 'troupe budget desk --reset'),
    )
    .action(setBudget);
}
