import type { Chart } from '@troupe/troupe/control-api';
import { type Command, Option } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { examples } from '../help.js';
import { mermaidOf } from '../inspect/mermaid.js';
import { print, printJson } from '../terminal/output.js';

export function addExport(program: Command): void {
  program
    .command('export')
    .description("print an agent's machine, for Stately's editor or as a Mermaid diagram")
    .argument('<agent>', "the agent's name")
    .addOption(new Option('--format <format>', 'what to print').choices(['json', 'mermaid']).default('json'))
    .addOption(new Option('--json', 'the same as --format json').conflicts('format'))
    .addHelpText('after', examples('troupe export alarm > alarm.json', 'troupe export alarm --format mermaid'))
    .action(async (name: string, { format }: { format: string }, command: Command) => {
      const query = new URLSearchParams({ name });
      if (format === 'mermaid') print(mermaidOf(await callTeam<Chart>(dirOf(command), `/v1/statechart?${query}`)));
      else printJson(await callTeam(dirOf(command), `/v1/statechart/config?${query}`), 2);
    });
}
