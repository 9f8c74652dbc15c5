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
    .addOption(new Option('--mermaid', 'print a Mermaid state diagram').conflicts('json'))
    .option('--json', 'print the machine as one line')
    .addHelpText('after', examples('troupe export alarm > alarm.json', 'troupe export alarm --mermaid'))
    .action(async (name: string, { mermaid, json }: { mermaid?: true; json?: true }, command: Command) => {
      const query = new URLSearchParams({ name });
      if (mermaid) print(mermaidOf(await callTeam<Chart>(dirOf(command), `/v1/statechart?${query}`)));
      else printJson(await callTeam(dirOf(command), `/v1/statechart/config?${query}`), json ? undefined : 2);
    });
}
