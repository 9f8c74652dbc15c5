import type { Command } from 'commander';
import type { Difference, ReplayReport, TroupeError } from 'troupe';
import { dirOf, wait, wholeNumber } from '../arguments.js';
import { EXIT, Failure } from '../failure.js';
import { checkNatsFlags, type NatsFlags, natsOptionsOf, withNatsFlags } from '../flags/nats.js';
import { examples } from '../help.js';
import { stalled } from '../run/stalled.js';
import { whereThrown } from '../run/where-thrown.js';
import { print, printJson } from '../terminal/output.js';
import { shorten } from '../terminal/table.js';
import { counted } from '../views/words.js';

const ABOUT = `
Asks, spawns and self.once are answered from the journal, which is not changed.
Any other I/O in the agents' code RUNS AGAIN: requests, file writes, resources.
The team need not be running. The exit code is ${EXIT.differs} if an output differs.`;

interface ReplayFlags extends NatsFlags {
  nats?: string;
  agent?: string;
  after?: number;
  timeout?: number;
  json?: true;
}

/** How much of two long texts is shown ahead of the first character in which they differ. */
const LEAD = 60;

function sideBySide(texts: [string, string]): string[] {
  const [one, other] = texts;
  if (texts.every((text) => shorten(text) === text)) return texts;
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  return texts.map((text) => shorten(same > 2 * LEAD ? `${text.slice(0, LEAD)}…${text.slice(same - LEAD)}` : text));
}

function linesOf({ agent, event, recorded, replayed }: Difference): string[] {
  const where = event ? `at event ${event.seq}, "${event.type}"` : 'in its start or on a result';
  const [then, now] = sideBySide([recorded, replayed]);
  return [`"${agent}" differs ${where}:`, `  recorded: ${then}`, `  replayed: ${now}`, ''];
}

function summaryOf({ agents, events, differences: { length } }: ReplayReport): string {
  if (agents === 0) return 'There was nothing to replay.';
  const verdict = length === 0 ? 'no difference' : `${counted(length, 'agent')} ${length === 1 ? 'differs' : 'differ'}`;
  return `Replayed ${counted(events, 'event')} for ${counted(agents, 'agent')}: ${verdict}.`;
}

async function replayFile(file: string, dir: string, flags: ReplayFlags): Promise<ReplayReport> {
  checkNatsFlags(flags);
  const { agent, after, timeout } = flags;
  const nats = flags.nats === undefined ? undefined : natsOptionsOf(flags.nats, flags);
  const { replay } = await import('troupe');
  try {
    return await Promise.race([replay(file, { dir, nats, agent, after, timeoutMs: timeout }), stalled(file)]);
  } catch (error) {
    const { code, message } = error as TroupeError;
    if (code === 'UNKNOWN_AGENT') throw new Failure(EXIT.unknownAgent, message);
    throw new Failure(EXIT.notStarted, message, await whereThrown(error, file));
  }
}

export function addReplay(program: Command): void {
  const replay = program
    .command('replay')
    .description("check today's code against the recorded history")
    .argument('<file>', 'a JavaScript or TypeScript module whose default export is the team')
    .option('--agent <name>', 'replay only this agent')
    .option('--after <seq>', 'begin at the first state stored after this event', wholeNumber(0))
    .option('--timeout <time>', 'how long one step may take (default: 30s)', wait('1ms'))
    .option('--json', 'print what replay() returns')
    .option('--nats <url>', 'read the journal that the team has in NATS');
  withNatsFlags(replay)
    .addHelpText('after', ABOUT)
    .addHelpText('after', examples('troupe replay team.ts', 'troupe replay team.ts --agent grader --after 5000'))
    .action(async (file: string, flags: ReplayFlags, command: Command) => {
      const report = await replayFile(file, dirOf(command), flags);
      const skips = report.skipped.map(({ agent, reason }) => `Skipped "${agent}". ${shorten(reason)}`);
      if (flags.json) printJson(report);
      else print([...report.differences.flatMap(linesOf), ...skips, summaryOf(report)]);
      if (report.differences.length > 0) process.exitCode = EXIT.differs;
    });
}
