import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam, STEP_MS } from '../control/client.js';
import { examples } from '../help.js';
import { print } from '../terminal/output.js';

const VERBS = [
  {
    verb: 'kill',
    done: 'Killed',
    about: 'end an agent as a crash would',
    more: 'Its supervisor decides what follows.',
  },
  {
    verb: 'stop',
    done: 'Stopped',
    about: 'end an agent until it is restarted',
    more: 'It keeps its name, state and mail.',
  },
  {
    verb: 'restart',
    done: 'Restarted',
    about: 'start an agent again, whatever its status',
    more: 'It keeps its mail.',
  },
  { verb: 'pause', done: 'Paused', about: "hold an agent's mail and timers", more: 'Its current step finishes.' },
  { verb: 'resume', done: 'Resumed', about: 'let a paused agent go on', more: 'It takes the mail that has waited.' },
  {
    verb: 'remove',
    done: 'Removed',
    about: 'take an agent out of the team',
    more: 'Its state is lost, and its mail becomes dead letters.',
  },
];

export function addSupervision(program: Command): void {
  for (const { verb, done, about, more } of VERBS) {
    const added = program
      .command(verb)
      .summary(about)
      .description(`${about}. ${more}`)
      .argument(
        '<name...>',
        verb === 'remove' ? 'one or more agents' : 'agents, or supervisors for all of their agents',
      )
      .addHelpText(
        'after',
        examples(`troupe ${verb} grader`, `troupe ${verb} ${verb === 'restart' ? 'grader --fresh' : 'ann ben'}`),
      )
      .action(async (names: string[], { fresh }: { fresh?: true }, command: Command) => {
        for (const name of names) {
          const waitMs = verb === 'kill' ? undefined : STEP_MS;
          await callTeam(dirOf(command), `/v1/${verb}`, { body: { name, fresh }, waitMs });
          print([`${done} "${name}"${fresh ? ' from its initial state' : ''}.`]);
        }
      });
    if (verb === 'restart') added.option('--fresh', 'start from the initial state, and not from the last checkpoint');
  }
}
