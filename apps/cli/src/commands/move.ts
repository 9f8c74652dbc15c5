import type { Command } from 'commander';
import type { MoveOptions } from 'troupe/nats';
import { dirOf } from '../arguments.js';
import { EXIT, Failure } from '../failure.js';
import { type NatsFlags, natsOptionsOf, replicasFlag, withNatsFlags } from '../flags/nats.js';
import { examples } from '../help.js';
import { print } from '../terminal/output.js';

const ABOUT = `
The team must not be running. The copy is compared with the source, which is then
emptied and says where the team went. If a move is interrupted, run it again.`;

interface MoveFlags extends NatsFlags {
  toNats?: string;
  fromNats?: string;
  team?: string;
}

function optionsOf(dir: string, { toNats, fromNats, team, ...flags }: MoveFlags): MoveOptions {
  if (toNats && fromNats === undefined && team === undefined) return { dir, to: natsOptionsOf(toNats, flags) };
  if (fromNats && team && toNats === undefined) return { dir, from: natsOptionsOf(fromNats, flags), team };
  throw new Failure(EXIT.usage, 'Give either --to-nats URL, or --from-nats URL with --team NAME.');
}

export function addMove(program: Command): void {
  const move = program
    .command('move')
    .description('move a stopped team from its folder to NATS, or back')
    .option('--to-nats <url>', "move the folder's team to this server")
    .option('--from-nats <url>', 'move a team from this server to the folder')
    .option('--team <name>', 'with --from-nats: which team');
  withNatsFlags(move)
    .addOption(replicasFlag())
    .addHelpText('after', ABOUT)
    .addHelpText(
      'after',
      examples(
        'troupe move --to-nats nats://10.0.0.5:4222',
        'troupe move --from-nats nats://10.0.0.5:4222 --team support',
      ),
    )
    .action(async (flags: MoveFlags, command: Command) => {
      const options = optionsOf(dirOf(command), flags);
      const { moveTeam } = await import('troupe/nats');
      const { team, where } = await moveTeam(options).catch(({ message }: Error) => {
        throw new Failure(EXIT.failed, message);
      });
      print([`Moved team "${team}" to ${where}.`]);
    });
}
