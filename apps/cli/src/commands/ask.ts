import type { Command } from 'commander';
import { dirOf, parseData, wholeNumber } from '../arguments.js';
import { ANSWER_MS, callTeam } from '../control/client.js';
import { examples } from '../help.js';
import { printJson } from '../terminal/output.js';

/** Without `--timeout` the team chooses the deadline, and never a later one than this. */
const LONGEST_DEFAULT_MS = 600_000;

/** About 23 days. With `ANSWER_MS` on top, it is still within what a timer can count. */
const MAX_TIMEOUT_MS = 2_000_000_000;

interface AskFlags {
  timeout?: number;
  json?: true;
}

export function addAsk(program: Command): void {
  program
    .command('ask')
    .description("send an event to one agent, and print its reply's data")
    .argument('<agent>', "the agent's name")
    .argument('<type>', "the event's type")
    .argument('[json]', "the event's data", parseData)
    .option(
      '--timeout <ms>',
      'how long the agent has to reply (default: 30000, or 600000 for a Claude agent)',
      wholeNumber(1, MAX_TIMEOUT_MS),
    )
    .option('--json', 'print the JSON on one line')
    .addHelpText(
      'after',
      examples('troupe ask grader state.asked', `troupe ask depth message '{"text": "Why?"}' --timeout 120000`),
    )
    .action(async (to: string, type: string, data: unknown, { timeout, json }: AskFlags, command: Command) => {
      const reply = await callTeam<{ data: unknown }>(dirOf(command), '/v1/ask', {
        body: { to, type, data, timeoutMs: timeout },
        waitMs: (timeout ?? LONGEST_DEFAULT_MS) + ANSWER_MS,
      });
      printJson(reply.data, json ? undefined : 2);
    });
}
