import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { readJson } from '../data.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../help.js';
import { show } from '../show.js';
import { STEP_MS } from './supervise.js';

type SpawnFlags = Partial<
  Record<'agent' | 'name' | 'input' | 'inputFile' | 'under' | 'role' | 'restart' | 'thread' | 'machine', string>
>;

async function spawn(file: string, flags: SpawnFlags, command: Command): Promise<void> {
  if (!existsSync(file)) throw new Failure(EXIT.usage, `There is no file ${file}.`);
  const { agent, name, under, role, restart, thread, machine } = flags;
  const options = { name, under, role, restart, thread, machine, input: await readJson(flags.input, flags.inputFile) };
  const body = { file: resolve(file), agent, options };
  const spawned = await callTeam<{ name: string }>(dirOf(command), '/v1/spawn', { body, waitMs: STEP_MS });
  show(command, spawned, () => [`Spawned "${spawned.name}".`]);
}

export function addSpawn(program: Command): void {
  program
    .command('spawn')
    .description('add an agent to the running team')
    .argument('<file>', 'a module that exports its definition')
    .option('--agent <name>', 'which definition, if the file exports several')
    .option('--name <name>', "its name in the team (default: the definition's)")
    .addOption(new Option('--input <json>', 'its input, or - for standard input').conflicts('inputFile'))
    .option('--input-file <path>', 'read its input from a JSON file')
    .option('--under <name>', 'the supervisor or agent above it (default: the root)')
    .option('--role <role>', 'its role')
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
