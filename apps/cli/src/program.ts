import { createRequire } from 'node:module';
import { Command } from 'commander';
import { parseDir } from './arguments.js';
import { addAsk } from './commands/ask.js';
import { addDown } from './commands/down.js';
import { addExport } from './commands/export.js';
import { addInspect } from './commands/inspect.js';
import { addKill } from './commands/kill.js';
import { addPs } from './commands/ps.js';
import { addPublish } from './commands/publish.js';
import { addReplay } from './commands/replay.js';
import { addRun } from './commands/run.js';
import { addTree } from './commands/tree.js';
import { examples } from './help.js';
import { complain } from './terminal/output.js';

const { version }: { version: string } = createRequire(import.meta.url)('troupe/package.json');

export function createProgram(): Command {
  const program = new Command('troupe')
    .description('Run a team of agents, and look at it or talk to it from another terminal.')
    .version(version)
    .option('--dir <path>', 'the folder that keeps the team', parseDir, '.troupe')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text) => complain(text.replace(/^error: /, '')) })
    .exitOverride()
    .addHelpText(
      'after',
      examples('troupe run team.ts', 'troupe ps', `troupe ask grader state.asked '{}'`, 'troupe down'),
    );
  for (const add of [addRun, addPs, addTree, addKill, addPublish, addAsk, addDown, addReplay]) add(program);
  addInspect(program);
  addExport(program);
  return program;
}
