import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { startTeam, type Team, TroupeError } from 'troupe';
import { InputError } from '../book-report/students/input-error.js';
import { Screen } from '../book-report/terminal/screen.js';
import { printUsage } from '../book-report/terminal/summary.js';
import { printable } from '../book-report/terminal/text.js';
import { readCase, readTimeline } from './board.js';
import { gather } from './logs/gather.js';
import { decideAtPrompt, decideByFlags } from './run/decide.js';
import { type Flags, parseFlags } from './run/flags.js';
import { noCaseIn, openCase, settle } from './run/investigate.js';
import { incidentTeam } from './team.js';
import { printDecisions, printHypothesis } from './terminal/hypotheses.js';
import { printReading, printTimeline } from './terminal/timeline.js';

const BUDGET = { tokens: 1_000_000 };
const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };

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

async function main(stop: AbortSignal): Promise<void> {
  const { paths, flags } = parseFlags();
  const { model, utcOffset: offset, year } = flags;
  // npm runs a script from the package's root, and leaves the user's own folder in INIT_CWD.
  const base = process.env.INIT_CWD ?? '.';
  const dir = flags.dir && resolve(base, flags.dir);
  const logs = paths.length > 0 ? await gather(paths, { base, offset, year }) : undefined;
  if (!logs && dir && !existsSync(dir)) throw noCaseIn(flags.dir);

  const screen = new Screen();
  const definition = incidentTeam({ withModel: model !== undefined });
  // Each analyst has a thread of its own. The others mostly wait, and share one.
  const team = await startTeam(definition, { dir, threads: 1, budget: BUDGET, signal: stop, log: { level: 'fatal' } });
  try {
    if (model) await team.configure('claude', { model });
    const isNew = await openCase(team, logs, flags);
    screen.note(isNew ? 'Reading the logs…' : `Going on with the investigation in ${flags.dir}.`, 'dim');
    await converse(screen, team, flags);
  } finally {
    await team.close();
  }
}

const stop = new AbortController();
for (const [signal, code] of Object.entries(EXIT_CODES)) {
  process.once(signal, () => {
    process.exitCode = code;
    stop.abort();
  });
}
// A reader such as `head` may close the pipe before the report is over.
process.stdout.on('error', () => stop.abort());

try {
  await main(stop.signal);
} catch (error) {
  if (!stop.signal.aborted) {
    if (!(error instanceof InputError || error instanceof TroupeError)) throw error;
    console.error(printable(error.message));
    process.exitCode = 1;
  }
}
