import type { Reads } from '@troupe/troupe/control-api';
import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { liveOrStored } from '../control/reader.js';
import { examples } from '../help.js';
import { show } from '../show.js';
import { paragraphs } from '../terminal/line.js';
import { decisionView } from '../views/board.js';

export function addDecisions(program: Command): void {
  program
    .command('decisions')
    .description('list the questions that wait for a person')
    .option('--all', 'also those that are made or withdrawn')
    .option('--owner <person>', "only this person's")
    .option('--json', 'print what workspace.decisions() returns')
    .addHelpText('after', examples('troupe decisions', 'troupe decisions --all --owner dana'))
    .action(({ all, owner }: { all?: true; owner?: string }, command: Command) =>
      liveOrStored(dirOf(command), async (read, { running, person }) => {
        const decisions = await read('/v1/decisions', { status: all ? undefined : 'open', owner });
        const people = running ? await read('/v1/people') : [];
        show(command, decisions, (_, setting) =>
          decisions.length > 0
            ? paragraphs(...decisions.map((decision) => decisionView(decision, { person, people }, setting)))
            : [`There are no ${all ? '' : 'open '}decisions${owner ? ` for "${owner}"` : ''}.`],
        );
      }),
    );
}

export function addDecide(program: Command): void {
  program
    .command('decide')
    .description('answer an open decision')
    .argument('<id>', "the decision's id")
    .argument('<choice>', 'one of its options, or any text if it has none')
    .option('--by <person>', 'who answers (default: the person whose token is sent)')
    .option('--note <text>', 'a reason, which the agent sees')
    .option('--json', 'print the decision')
    .addHelpText(
      'after',
      examples(
        'troupe decide tone plain --by dana',
        `TROUPE_TOKEN=… troupe decide refund-7 reject --note 'No receipt.'`,
      ),
    )
    .action(async (id: string, choice: string, { by, note }: { by?: string; note?: string }, command: Command) => {
      const body = { id, choice, by, note };
      const made = await callTeam<Reads['/v1/decisions'][number]>(dirOf(command), '/v1/decide', { body });
      show(command, made, () => [`${made.by} decided "${id}": ${choice}`]);
    });
}
