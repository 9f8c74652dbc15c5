import type { Command } from 'commander';
import type { AgentInfo } from 'troupe';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { examples } from '../help.js';
import { print, printJson } from '../terminal/output.js';
import { shorten, table } from '../terminal/table.js';

function rowOf(
  { name, status, restarts, mailbox, thread, supervisor, role, reason = '' }: AgentInfo,
  withRole: boolean,
): string[] {
  const place = withRole ? [supervisor, role ?? '-'] : [supervisor];
  return [name, status, `${restarts}`, `${mailbox}`, `${thread ?? '-'}`, ...place, shorten(reason)];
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
      const withRole = agents.some(({ role }) => role !== null);
      if (withRole) heading.push('ROLE');
      if (agents.some(({ reason }) => reason)) heading.push('REASON');
      print(table([heading, ...agents.map((agent) => rowOf(agent, withRole))]));
    });
}
