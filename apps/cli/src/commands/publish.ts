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
    .option('--key <key>', 'an idempotency key: a second publish with it adds nothing, and reports the first event')
    .option('--json', 'print the committed event')
    .addHelpText(
      'after',
      examples(
        `troupe publish answer.given '{"text": "Meg is brave."}'`,
        `troupe publish order.paid '{"id": 7}' --key paid-7`,
      ),
    )
    .action(async (type: string, data: unknown, { json, key }: { json?: true; key?: string }, command: Command) => {
      const body = { type, data, idempotencyKey: key };
      const event = await callTeam<TroupeEvent>(dirOf(command), '/v1/publish', { body });
      if (json) printJson(event);
      else print([`Published "${event.type}" as event ${event.seq}.`]);
    });
}
