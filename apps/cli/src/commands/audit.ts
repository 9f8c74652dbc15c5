import type { Reads } from '@troupe/troupe/control-api';
import { type Command, Option } from 'commander';
import { dirOf, wholeNumber } from '../arguments.js';
import { liveOrStored, type Read } from '../control/reader.js';
import { EXIT, Failure } from '../failure.js';
import { examples } from '../help.js';
import { show, showEach } from '../show.js';
import { readerGone, taken } from '../terminal/output.js';
import { auditView, verdictView, whyView } from '../views/events.js';

const PAGE = 1000;
const KINDS = ['delegation', 'work', 'tool', 'denial', 'control', 'decision'];

interface AuditFlags {
  kind?: string;
  by?: string;
  after?: number;
  last?: number;
  verify?: true;
  anchor?: string;
}

async function listAudit(read: Read, { kind, by, after, last }: AuditFlags, command: Command): Promise<void> {
  let newest: Reads['/v1/audit'] = [];
  for (let from = after, full = true; full && !readerGone.aborted; await taken()) {
    const page = await read('/v1/audit', { kind, by, after: from, limit: PAGE });
    if (last === undefined) showEach(command, page, auditView);
    else newest = [...newest, ...page].slice(-last);
    [from, full] = [page.at(-1)?.index, page.length === PAGE];
  }
  showEach(command, newest, auditView);
}

async function verify(read: Read, { anchor }: AuditFlags, command: Command): Promise<void> {
  const verdict = await read('/v1/audit/verify', { anchor });
  show(command, verdict, verdictView);
  if (!verdict.ok) process.exitCode = EXIT.auditBroken;
}

export function addAudit(program: Command): void {
  const filters = ['kind', 'by', 'after', 'last'];
  program
    .command('audit')
    .description('list who did what, or verify that record')
    .addOption(new Option('--kind <kind>', 'only this kind').choices(KINDS))
    .option('--by <name>', 'only what this agent or person did')
    .option('--after <index>', 'only entries past this one', wholeNumber(0))
    .option('-n, --last <count>', 'only the newest', wholeNumber(1))
    .addOption(
      new Option('--verify', `check the whole chain, and exit ${EXIT.auditBroken} if it is broken`).conflicts(filters),
    )
    .addOption(
      new Option('--anchor <hash>', 'verify that it passes through this earlier head')
        .implies({ verify: true })
        .conflicts(filters),
    )
    .option('--json', 'print each entry, or the verdict, as a line of JSON')
    .addHelpText(
      'after',
      examples(
        'troupe audit --kind tool --by desk',
        'troupe audit --verify',
        'troupe audit --anchor "$(cat head.txt)"',
      ),
    )
    .action((flags: AuditFlags, command: Command) => {
      // An empty anchor is most often a variable that was not set, and would vouch for nothing.
      if (flags.anchor === '')
        throw new Failure(EXIT.usage, '--anchor is empty. Give the head of an earlier --verify.');
      return liveOrStored(dirOf(command), (read) => (flags.verify ? verify : listAudit)(read, flags, command));
    });
}

export function addWhy(program: Command): void {
  program
    .command('why')
    .description('trace an event back through its causes')
    .argument('[seq]', "the event's number", wholeNumber(1))
    .option('--artifact <name>', 'the writing of this artifact')
    .option('--decision <id>', 'this decision')
    .option('--json', 'print what workspace.why() returns, the nearest first')
    .addHelpText('after', examples('troupe why 412', 'troupe why --artifact draft'))
    .action(
      async (seq: number | undefined, { artifact, decision }: Record<string, string | undefined>, command: Command) => {
        if ([seq, artifact, decision].filter((given) => given !== undefined).length !== 1) {
          throw new Failure(EXIT.usage, "Give one of an event's number, --artifact and --decision.");
        }
        const chain = await liveOrStored(dirOf(command), (read) => read('/v1/why', { seq, artifact, decision }));
        if (chain.length === 0) throw new Failure(EXIT.failed, 'The journal has no such event.');
        show(command, chain, whyView);
      },
    );
}
