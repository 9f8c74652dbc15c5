import type { Command } from 'commander';
import type { AgentInfo } from 'troupe';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { examples } from '../help.js';
import { print, printJson } from '../terminal/output.js';
import { shorten, table } from '../terminal/table.js';

function rowOf({ name, status, restarts, mailbox, thread, supervisor, reason = '' }: AgentInfo): string[] {
  return [name, status, `${restarts}`, `${mailbox}`, `${thread ?? '-'}`, supervisor, shorten(reason)];
}

export function addPs(program: Command): void {
  program
    .command('ps')
    .description('list the agents, and why any has failed')
    .option('--json', 'print what team.agents() returns')
    .addHelpText('after', examples('troupe ps', `troupe ps --json | jq '.[] | select(.status == "failed")'`))
    .action(async ({ json }: { json?: true }, command: Command) => {
      const agents = await callTeam<AgentInfo[]>(dirOf(command), '/v1/agents');
      if (json) return printJson(agents);
      const heading = ['NAME', 'STATUS', 'RESTARTS', 'MAILBOX', 'THREAD', 'SUPERVISOR'];
      if (agents.some(({ reason }) => reason)) heading.push('REASON');
      print(table([heading, ...agents.map(rowOf)]));
    });
}
