import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { closeTeam } from '../control/close.js';
import { examples } from '../help.js';
import { print } from '../terminal/output.js';

export function addDown(program: Command): void {
  program
    .command('down')
    .description('close the team in order, and wait until it has')
    .addHelpText('after', examples('troupe down', 'troupe down && troupe run team.ts'))
    .action(async (_options: unknown, command: Command) => {
      const dir = dirOf(command);
      await closeTeam(dir);
      print([`The team in ${dir} has closed.`]);
    });
}
