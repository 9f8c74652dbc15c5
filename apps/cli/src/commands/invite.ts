import { resolve } from 'node:path';
import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { show } from '../show.js';
import { STEP_MS } from './supervise.js';

async function invite(given: string, { name, role }: Record<string, string>, command: Command): Promise<void> {
  const body = { spec: given.startsWith('.') ? resolve(given) : given, options: { name, role } };
  const guest = await callTeam<{ name: string }>(dirOf(command), '/v1/invite', { body, waitMs: STEP_MS });
  show(command, guest, () => [`Invited "${guest.name}".`]);
}

export function addInvite(program: Command): void {
  program
    .command('invite')
    .description('add an agent from a package, a file or a URL')
    .argument('<spec>', 'an installed package, a file or an A2A URL')
    .option('--name <name>', "its name in the team (default: the definition's)")
    .option('--role <role>', 'the role that you grant it')
    .option('--json', 'print the invitation')
    .action(invite);
}
