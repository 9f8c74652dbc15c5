import type { Command } from 'commander';
import type { TroupeEvent } from 'troupe';
import { dirOf, parseData } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { examples } from '../help.js';
import { print, printJson } from '../terminal/output.js';

export function addPublish(program: Command): void {
  program
    .command('publish')
    .description('give an event to every agent that subscribes to it')
    .argument('<type>', "the event's type")
    .argument('[json]', "the event's data", parseData)
    .option('--json', 'print the committed event')
    .addHelpText('after', examples(`troupe publish answer.given '{"text": "Meg is brave."}'`))
    .action(async (type: string, data: unknown, { json }: { json?: true }, command: Command) => {
      const event = await callTeam<TroupeEvent>(dirOf(command), '/v1/publish', { body: { type, data } });
      if (json) printJson(event);
      else print([`Published "${event.type}" as event ${event.seq}.`]);
    });
}
