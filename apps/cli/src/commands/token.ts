import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { live } from '../control/reader.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../help.js';
import { show } from '../show.js';
import { complain } from '../terminal/output.js';

async function token(name: string | undefined, { revoke }: { revoke?: true }, command: Command): Promise<void> {
  const dir = dirOf(command);
  if (name === undefined) {
    if (revoke) throw new Failure(EXIT.usage, 'Name the person whose token to revoke.');
    const people = await live(dir)('/v1/people');
    return show(command, people, () => (people.length > 0 ? people : ['Nobody has a token of their own.']));
  }
  if (revoke) {
    await callTeam(dir, '/v1/people/revoke', { body: { name } });
    return show(command, { name }, () => [`Revoked the token of "${name}".`]);
  }
  const given = await callTeam<{ token: string }>(dir, '/v1/people/give', { body: { name } });
  show(command, { name, ...given }, () => [given.token]);
  if (process.stdout.isTTY)
    complain(
      `This token of "${name}" is shown once, and replaces any earlier one.`,
      'Commands send it when it is in TROUPE_TOKEN.',
    );
}

export function addToken(program: Command): void {
  program
    .command('token')
    .description("give, list or revoke people's own tokens")
    .argument('[name]', 'the person to give one; with no name, those who have one are listed')
    .option('--revoke', "take the person's token away")
    .option('--json', 'print the names, or { name, token }')
    .addHelpText(
      'after',
      examples('troupe token dana', 'TROUPE_TOKEN=… troupe decide tone plain', 'troupe token dana --revoke'),
    )
    .action(token);
}
