import { Command, InvalidArgumentError, Option } from 'commander';
import { loadSimulation } from './bundle.js';
import { PLANTS } from './plants.js';
import { FOCUSES } from './weather.js';

const SEEDS_PER_LINE = 5000;

interface Options {
  seeds: number;
  from: number;
  seed?: number;
  plant?: string;
  focus?: keyof typeof FOCUSES;
  keepGoing?: boolean;
}

function count(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1 to 999999999.');
}

const options = new Command('npm run simulate --')
  .description("Runs Troupe's hub and hosts on a simulated machine, with faults, and checks its promises.")
  .option('--seeds <count>', 'how many seeds to run', count, 100_000)
  .option('--from <seed>', 'the first of them', count, 1)
  .option('--keep-going', 'do not stop at the first seed that fails')
  .addOption(
    new Option('--seed <seed>', 'run one seed, and print its trace').argParser(count).conflicts(['seeds', 'from']),
  )
  .addOption(new Option('--plant <bug>', 'put a known bug into the product').choices(Object.keys(PLANTS)))
  .addOption(new Option('--focus <trouble>', 'have every seed meet one kind of trouble').choices(Object.keys(FOCUSES)))
  .parse()
  .opts<Options>();

const { seed: only, from, seeds, plant, focus } = options;
const bug = plant === undefined ? undefined : PLANTS[plant];
const { simulate } = await loadSimulation(bug);
const flags = `${plant ? ` --plant ${plant}` : ''}${focus ? ` --focus ${focus}` : ''}`;
const [first, last] = only === undefined ? [from, from + seeds - 1] : [only, only];
const totals = new Map<string, number>();
const began = performance.now();
let [run, failed] = [0, 0];
let interrupted = false;
process.once('SIGINT', () => (interrupted = true));

// Taking stacks would be much of a seed's time.
Error.stackTraceLimit = only === undefined ? 0 : 20;

function progress(): string {
  const { user, system } = process.cpuUsage();
  const seconds = ((performance.now() - began) / 1000).toFixed(0);
  return `${run} run, ${failed} failed, in ${seconds} s (${((user + system) / 1000 / run).toFixed(1)} ms of CPU a seed)`;
}

for (let seed = first; seed <= last && !interrupted; seed++) {
  const { failure, counts, fingerprint } = await simulate(
    seed,
    focus && FOCUSES[focus],
    only === undefined ? undefined : console.log,
  );
  run++;
  for (const [name, number] of counts) totals.set(name, (totals.get(name) ?? 0) + number);
  if (failure) {
    failed++;
    console.log(`Seed ${seed} failed [${fingerprint}]. ${failure}`);
    if (only === undefined) console.log(`  npm run simulate -- --seed ${seed}${flags}`);
    if (!options.keepGoing && failure.startsWith(bug?.breaks ?? '')) break;
  } else if (seed === last) console.log(`Seed ${seed} passed [${fingerprint}].`);
  if (run % SEEDS_PER_LINE === 0 && seed < last) console.log(progress());
}

if (only === undefined) {
  for (const name of [...totals.keys()].sort()) console.log(`${String(totals.get(name)).padStart(12)}  ${name}`);
  console.log(progress());
}
process.exitCode = failed > 0 || interrupted ? 1 : 0;
