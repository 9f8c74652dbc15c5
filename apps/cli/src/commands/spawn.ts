import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam, STEP_MS } from '../control/client.js';
import { EXIT, Failure } from '../failure.js';
import { type MemberFlags, memberIn, withMemberFlags } from '../flags/member.js';
import { examples } from '../help.js';
import { show } from '../show.js';

type SpawnFlags = MemberFlags & Partial<Record<'restart' | 'thread' | 'machine', string>>;

async function spawn(file: string, flags: SpawnFlags, command: Command): Promise<void> {
  if (!existsSync(file)) throw new Failure(EXIT.usage, `There is no file ${file}.`);
  const { agent, restart, thread, machine } = flags;
  const options = { ...(await memberIn(flags)), restart, thread, machine };
  const body = { file: resolve(file), agent, options };
  const spawned = await callTeam<{ name: string }>(dirOf(command), '/v1/spawn', { body, waitMs: STEP_MS });
  show(command, spawned, () => [`Spawned "${spawned.name}".`]);
}

export function addSpawn(program: Command): void {
  const command = program
    .command('spawn')
    .description('add an agent to the running team')
    .argument('<file>', 'a module that exports its definition');
  withMemberFlags(command)
    .addOption(new Option('--restart <type>', 'when it restarts').choices(['permanent', 'transient', 'temporary']))
    .addOption(new Option('--thread <kind>', 'whether it shares its thread').choices(['own', 'shared']))
    .option('--machine <name>', 'in a team on NATS: the name or a label of the machines that it may run on')
    .option('--json', 'print { name }')
    .addHelpText(
      'after',
      examples('troupe spawn grader.js', `troupe spawn crew.ts --agent writer --name ann --input '{"tone": "dry"}'`),
    )
    .action(spawn);
}
