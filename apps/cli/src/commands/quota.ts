import type { Command } from 'commander';
import { dirOf } from '../arguments.js';
import { callTeam } from '../control/client.js';
import { EXIT, Failure } from '../failure.js';
import { type QuotaFlags, quotaIn, withQuotaFlags } from '../flags/quota.js';
import { examples } from '../help.js';
import { print } from '../terminal/output.js';
import { quotaText } from '../views/meters.js';

async function setQuota(name: string, flags: QuotaFlags & { reset?: true }, command: Command): Promise<void> {
  const quota = quotaIn(flags) ?? null;
  if (!quota === !flags.reset) {
    const message = 'Give --present, --tasks, --messages or --tokens, or else --reset.';
    throw new Failure(EXIT.usage, message, '"troupe usage" shows the quotas.');
  }
  await callTeam(dirOf(command), '/v1/quota', { body: { name, quota } });
  print([`The quota of "${name}" is now ${quota ? quotaText(quota) : 'the one that it came with'}.`]);
}

export function addQuota(program: Command): void {
  const command = program
    .command('quota')
    .summary("replace a guest's or a caller's quota")
    .description("replace a guest's or a caller's quota, whole: a limit that is left out no longer holds")
    .argument('<name>', 'a guest or a caller');
  withQuotaFlags(command)
    .option('--reset', 'go back to the quota that it came with')
    .addHelpText(
      'after',
      examples('troupe quota analyst --present 8h --per day', 'troupe quota acme --tasks 500 --per month'),
    )
    .action(setQuota);
}
