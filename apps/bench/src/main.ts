import { Argument, Command, InvalidArgumentError } from 'commander';
import { claims } from './claims/scenario.js';
import { handlerFanOut } from './fan-out/handler-scenario.js';
import { statechartFanOut } from './fan-out/statechart-scenario.js';
import { interruption } from './interruption.js';
import { describeMachine } from './machine.js';
import { models } from './models/scenario.js';
import { reopen, reopenTenfold } from './reopen/scenario.js';
import { formatMachine, formatResult } from './report.js';
import type { Result, Scenario } from './scenario.js';
import { service } from './service/scenario.js';
import { start } from './start/scenario.js';
import { windowLateness } from './window/scenario.js';

const SCENARIOS = {
  statecharts: statechartFanOut,
  'fan-out': handlerFanOut,
  window: windowLateness,
  start,
  models,
  claims,
  service,
  reopen,
  'reopen-10x': reopenTenfold,
} satisfies Record<string, Scenario>;

type Name = keyof typeof SCENARIOS;

const USUAL: Name[] = ['statecharts', 'fan-out', 'window', 'start', 'models', 'claims', 'service'];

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
  .addArgument(new Argument('[scenarios...]').choices(Object.keys(SCENARIOS)).default(USUAL, USUAL.join(' ')))
  .option('--rounds <count>', 'how many times to run each side (default: 5, and 3 for window and service)', whole)
  .option('--scale <factor>', 'multiplies the number of events in the fan-outs and the histories', positive, 1)
  .option('--json', 'print one JSON document, with every sample')
  .parse();

const [names] = program.processedArgs as [Name[]];
const { rounds, scale, json } = program.opts<{ rounds?: number; scale: number; json?: true }>();

const machine = describeMachine();
if (!json) console.log(formatMachine(machine));

const results: ({ name: Name } & (Result | { error: string }))[] = [];
for (const name of new Set(names)) {
  if (interruption.aborted) break;
  try {
    const result = await SCENARIOS[name]({ rounds, scale, machine });
    results.push({ name, ...result });
    if (!json) console.log(`\n${formatResult(name, result)}`);
  } catch (cause) {
    const error = cause instanceof Error ? cause.message : String(cause);
    results.push({ name, error });
    console.error(`\n${name} FAILED: ${error}`);
    process.exitCode = 1;
  }
}
if (json) console.log(JSON.stringify({ machine, scale, results }, null, 2));
