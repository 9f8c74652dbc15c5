import { Command } from 'commander';
import { atLeast, interruption, plantOption } from '../options.js';
import { ALLOWED, type Measure, type Sample, trendsOf } from './flat.js';
import { LEAKS } from './plants.js';
import { soak } from './run.js';

const program = new Command('npm run soak --')
  .description('Has agents come and go, and fails unless memory, file handles, threads and disk stay flat.')
  .option('--minutes <count>', 'how long to run', atLeast(2), 30)
  .addOption(plantOption(LEAKS))
  .parse();
const { minutes, plant } = program.opts<{ minutes: number; plant?: string }>();
if (process.platform !== 'linux') program.error('The soak reads /proc, so it needs Linux.');

const MEASURES = Object.keys(ALLOWED) as Measure[];
const row = (...cells: (string | number)[]) => console.log(cells.map((cell) => String(cell).padStart(12)).join(''));
const show = (measure: Measure, value: number) =>
  measure === 'handles' || measure === 'threads' ? value : `${(value / 1024 ** 2).toFixed(2)} MiB`;

const samples: Sample[] = [];
function onSample(sample: Sample): void {
  if (samples.push(sample) === 1) row('seconds', 'agents gone', ...MEASURES);
  row(Math.round(sample.seconds), sample.agents, ...MEASURES.map((measure) => show(measure, sample[measure])));
}

try {
  await soak({ seconds: minutes * 60, plant: plant ? LEAKS[plant] : undefined, signal: interruption(), onSample });
  const trends = trendsOf(samples);
  console.log();
  row('', 'early', 'late', 'may rise', '');
  for (const { measure, early, late, flat } of trends) {
    row(measure, ...[early, late, ALLOWED[measure]].map((value) => show(measure, value)), flat ? 'flat' : 'GROWS');
  }
  if (trends.some(({ flat }) => !flat)) process.exitCode = 1;
} catch (error) {
  program.error(`FAILED: ${(error as Error).message}`);
}
