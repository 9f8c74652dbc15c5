import type { Command } from 'commander';
import { dirOf, wait, wholeNumber } from '../arguments.js';
import { EXIT, Failure } from '../failure.js';
import { type QuotaFlags, quotaIn, withQuotaFlags } from '../flags/quota.js';
import { examples } from '../help.js';

interface Flags extends QuotaFlags {
  name: string;
  role?: string;
  http?: number;
  idle?: number;
}

const DEFAULT_IDLE_MS = 30 * 60_000;

async function mcp({ name, role, http: port, idle, ...flags }: Flags, command: Command): Promise<void> {
  if (idle !== undefined && port === undefined) {
    throw new Failure(EXIT.usage, '--idle is for --http. On standard input, the client has gone when that closes.');
  }
  const participant = { dir: dirOf(command), name, role, quota: quotaIn(flags) };
  const { overHttp, overStdio } = await import('../mcp/serve.js');
  await (port === undefined ? overStdio(participant) : overHttp(participant, port, idle ?? DEFAULT_IDLE_MS));
}

export function addMcp(program: Command): void {
  const command = program
    .command('mcp')
    .summary('let an MCP client take part in the team')
    .description('let an MCP client, such as Claude Code or Cursor, take part in the team under a name and a role')
    .requiredOption('--name <name>', "the participant's name")
    .option('--role <role>', "one of the team's roles; a team that has roles needs it")
    .option(
      '--http <port>',
      'serve HTTP on loopback, and not standard input; 0 takes any port. TROUPE_MCP_TOKEN sets its token',
      wholeNumber(0, 65_535),
    )
    .option('--idle <time>', 'with --http: a client that is silent for so long has gone (default: 30m)', wait('1s'));
  withQuotaFlags(command)
    .addHelpText(
      'after',
      examples(
        'troupe mcp --name ann --role editor',
        'troupe mcp --name ann --role editor --http 7171 --messages 500 --per day',
      ),
    )
    .action(mcp);
}
