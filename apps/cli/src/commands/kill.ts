import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { examples } from '../help.js';
import { print } from '../terminal/output.js';

export function addKill(program: Command): void {
  program
    .command('kill')
    .description('end an agent as a crash would; its supervisor decides what follows')
    .argument('<name>', 'an agent, or a supervisor for all of its agents')
    .addHelpText('after', examples('troupe kill grader'))
    .action(async (name: string, _options: unknown, command: Command) => {
      await callTeam(dirOf(command), '/v1/kill', { body: { name } });
      print([`Killed "${name}".`]);
    });
}
