// Who joins a running team, and where: what `spawn` and `invite` have in common.
import { type Command, Option } from 'commander';
import { readJson } from '../input.js';

export type MemberFlags = Partial<Record<'agent' | 'name' | 'input' | 'inputFile' | 'under' | 'role', string>>;

export const withMemberFlags = (command: Command): Command =>
  command
    .option('--agent <name>', 'which definition, if the module exports several')
    .option('--name <name>', "its name in the team (default: the definition's)")
    .addOption(new Option('--input <json>', 'its input, or - for standard input').conflicts('inputFile'))
    .option('--input-file <path>', 'read its input from a JSON file')
    .option('--under <name>', 'the supervisor or agent above it (default: the root)')
    .option('--role <role>', 'its role');

export async function memberIn({ name, under, role, input, inputFile }: MemberFlags) {
  return { name, under, role, input: await readJson(input, inputFile) };
}
