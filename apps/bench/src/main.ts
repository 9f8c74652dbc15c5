import { Argument, Command, InvalidArgumentError } from 'commander';
import { interruption } from './interruption.js';
import { describeMachine } from './machine.js';
import { formatMachine, formatResult } from './report.js';
import { ROUNDS } from './rounds.js';
import type { Result } from './scenario.js';
import { NAMES, type Name, SCENARIOS, USUAL } from './scenarios.js';

function positive(text: string): number {
  const value = Number(text);
  if (Number.isFinite(value) && value > 0) return value;
  throw new InvalidArgumentError('Give a number above 0.');
}

function whole(text: string): number {
  const value = positive(text);
  if (Number.isInteger(value)) return value;
  throw new InvalidArgumentError('Give a whole number.');
}

const program = new Command('npm run bench --')
  .description('Measures Troupe against its targets.')
  .addArgument(new Argument('[scenarios...]').choices(NAMES).default(USUAL, 'all but the reopens'))
  .option('--rounds <count>', `how many times to run each side (default: ${ROUNDS})`, whole)
  .option('--scale <factor>', 'multiplies the counts and the times of the trials', positive, 1)
  .option('--json', 'print one JSON document, with every sample')
  .parse();

const [names] = program.processedArgs as [Name[]];
const { rounds, scale, json } = program.opts<{ rounds?: number; scale: number; json?: true }>();

const machine = describeMachine();
if (!json) console.log(formatMachine(machine));

const results: ({ name: Name } & (Result | { error: string }))[] = [];
for (const name of new Set(names)) {
  if (interruption.aborted) break;
  const began = performance.now();
  try {
    const result = await SCENARIOS[name]({ rounds, scale, machine });
    results.push({ name, ...result });
    if (!json) console.log(`\n${formatResult(name, result)}\n  (${Math.round((performance.now() - began) / 1000)} s)`);
  } catch (cause) {
    const error = cause instanceof Error ? cause.message : String(cause);
    results.push({ name, error });
    console.error(`\n${name} FAILED: ${error}`);
    process.exitCode = 1;
  }
}
if (json) console.log(JSON.stringify({ machine, scale, results }, null, 2));
