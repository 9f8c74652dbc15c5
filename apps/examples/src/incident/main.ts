import { existsSync } from 'node:fs';
import { startTeam, type Team } from 'troupe';
import { catchSignals, run, stop, userFolder, userPath } from '../program/command-line.js';
import { Screen } from '../program/screen.js';
import { printUsage } from '../program/usage.js';
import { readCase, readTimeline } from './board.js';
import { gather } from './logs/gather.js';
import { decideAtPrompt, decideByFlags } from './run/decide.js';
import { type Flags, parseFlags } from './run/flags.js';
import { noCaseIn, openCase, settle } from './run/investigate.js';
import { incidentTeam } from './team.js';
import { printDecisions, printHypothesis } from './terminal/hypotheses.js';
import { printReading, printTimeline } from './terminal/timeline.js';

const BUDGET = { tokens: 1_000_000 };

async function printReport(screen: Screen, { workspace }: Team): Promise<void> {
  const tasks = await workspace.tasks();
  const { content: timeline } = await readTimeline(workspace);
  printReading(screen, await readCase(workspace), timeline, tasks);
  printTimeline(screen, timeline);
  for (const task of tasks) if (task.review) printHypothesis(screen, task);
  if (tasks.some(({ result }) => result?.modelFailure)) process.exitCode = 1;
}

async function converse(screen: Screen, team: Team, flags: Flags): Promise<void> {
  await settle(team);
  if (flags.approve.length + flags.reject.length > 0) await decideByFlags(team, flags);
  else {
    await printReport(screen, team);
    if (flags.model) printUsage(screen, await team.usage());
    if (process.stdin.isTTY && process.stdout.isTTY) await decideAtPrompt(team);
  }
  await settle(team);
  printDecisions(screen, await team.workspace.decisions(), flags.dir);
}

async function main(): Promise<void> {
  const { paths, flags } = parseFlags();
  const { model, utcOffset: offset, year } = flags;
  const dir = flags.dir && userPath(flags.dir);
  const logs = paths.length > 0 ? await gather(paths, { base: userFolder, offset, year }) : undefined;
  if (!logs && dir && !existsSync(dir)) throw noCaseIn(flags.dir);

  catchSignals();
  // A reader such as `head` may close the pipe before the report is over.
  process.stdout.on('error', () => stop.abort());
  const screen = new Screen();
  const definition = incidentTeam({ withModel: model !== undefined });
  // Each analyst has a thread of its own. The others mostly wait, and share one.
  const team = await startTeam(definition, {
    dir,
    threads: 1,
    budget: BUDGET,
    signal: stop.signal,
    log: { level: 'fatal' },
  });
  try {
    if (model) await team.configure('claude', { model });
    const isNew = await openCase(team, logs, flags);
    screen.note(isNew ? 'Reading the logs…' : `Going on with the investigation in ${flags.dir}.`, 'dim');
    await converse(screen, team, flags);
  } finally {
    await team.close();
  }
}

await run(main);
