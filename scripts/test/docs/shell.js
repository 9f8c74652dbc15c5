import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProgram } from '../../../apps/cli/src/program.ts';
import { root } from './pages.js';
import { project, run } from './project.js';

// Nothing is on this PATH, so bash finds no program. It notes each command, with the words as it would pass them.
const DRY = `
set -e
readonly HOME=$PWD PATH=$PWD/nothing
note() { printf '%s\\037' "$@" $'\\036' >> "$HOME/commands"; }
command_not_found_handle() { note "$@"; echo output; }
cd() { note cd "$@"; }
`;

/** The commands of a shell script, each as a list of words. It rejects if bash cannot read the script. */
export async function commandsOf(script) {
  const dir = project();
  await run(dir, 'bash', ['-c', `${DRY}${script.replace(/ &$/gm, '')}`]);
  const commands = readFileSync(join(dir, 'commands'), 'utf8').split('\x1f\x1e\x1f').slice(0, -1);
  return commands.map((command) => command.split('\x1f'));
}

/** The words that a command hands to `troupe`, or nothing if it is another program's. */
export function troupeArgumentsOf(words) {
  const [first, ...rest] = words[0] === 'npx' ? words.slice(1) : words;
  if (first === 'troupe') return rest;
  const script = words.findIndex((word) => word.endsWith('troupe/dist/cli.js'));
  return script < 0 ? undefined : words.slice(script + 1);
}

/** What the command line's own parser holds against these arguments, if anything. The command is not carried out. */
export function objectionTo(args) {
  const accepted = new Error('accepted');
  const program = createProgram()
    .configureOutput({ outputError() {} })
    .hook('preAction', () => {
      throw accepted;
    });
  return program.parseAsync(args, { from: 'user' }).then(
    () => 'It names no command.',
    (error) => (error === accepted || error.exitCode === 0 ? undefined : error.message),
  );
}

/** The command or the flags that a mention such as `troupe run --watch` makes up. Prose leaves arguments out. */
export function unknownIn(mention) {
  const [, name, ...words] = mention.split(/\s+/);
  const program = createProgram();
  const withParts = (command) => [command, ...command.commands.flatMap(withParts)];
  const command = program.commands.find((each) => each.name() === name);
  if (!command && name !== 'help' && !name.startsWith('--')) return [name];
  const options = [program, ...(command ? withParts(command) : [])].flatMap((each) => each.options);
  const flags = ['--help', ...options.map(({ long }) => long)];
  return [name, ...words].filter((word) => word.startsWith('--') && !flags.includes(word));
}

/** Runs a script for real, with the built command in place of `npx troupe`, which could reach for a registry. */
export function runInTerminal(dir, script) {
  const command = `"${process.execPath}" "${join(root, 'dist', 'cli.js')}"`;
  return run(dir, 'bash', ['-ec', script.replace(/^(npx )?troupe /gm, `${command} `)]);
}
