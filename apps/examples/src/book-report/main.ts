import { Command } from 'commander';
import { BOOK, TOPICS } from './lesson.js';
import { fileCast, liveCast, SPEED, sampleCast } from './run/cast.js';
import { openFloor, takeTurns } from './run/floor.js';
import { play } from './run/play.js';
import { startPanel } from './run/start.js';
import { InputError } from './students/input-error.js';
import { printIntroduction } from './terminal/introduction.js';
import { Screen } from './terminal/screen.js';
import { printGrade, printStaleness, printUnheard, printUsage } from './terminal/summary.js';
import { printable } from './terminal/text.js';
import { Timeline } from './terminal/timeline.js';

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };

interface Flags {
  live?: boolean;
  sequential?: boolean;
  model?: string;
  nats?: string;
}

function checkModel(model: string): void {
  if (model.trim() === '') throw new InputError('--model takes the name of a model, such as claude-haiku-5-5.');
  if (process.env.ANTHROPIC_API_KEY?.trim()) return;
  throw new InputError('--model needs a key. Set ANTHROPIC_API_KEY, or leave out --model to play without one.');
}

async function main(file: string | undefined, { live = false, sequential = false, model, nats }: Flags): Promise<void> {
  if (model !== undefined) checkModel(model);
  if (live && file !== undefined) throw new InputError('Give a file of answers or --live, not both.');
  const screen = new Screen();
  const stop = new AbortController();
  const interrupt = (signal: keyof typeof EXIT_CODES = 'SIGINT'): void => {
    process.exitCode = EXIT_CODES[signal];
    stop.abort();
  };
  const speed = model ? SPEED.withModel : SPEED.usual;
  const cast =
    file !== undefined ? await fileCast(file, speed) : live ? liveCast(screen, interrupt) : sampleCast(speed);
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  // A reader such as `head` may close the pipe long before the lesson is over.
  process.stdout.on('error', () => stop.abort());

  const { student } = cast;
  const staging = { ...cast.staging, sequential, model };
  printIntroduction(screen, staging, cast.description);
  const team = await startPanel(staging, nats);
  try {
    const timeline = new Timeline(screen, team, await team.agents(), staging);
    const floor = sequential ? await takeTurns(team) : openFloor;
    const grade = await play({ team, floor, student, timeline, stop });
    printUnheard(screen, student.finish());
    printStaleness(screen, timeline.ages, sequential);
    printGrade(screen, grade);
    if (model) printUsage(screen, await team.usage());
  } finally {
    student.finish();
    await team.close();
  }
}

const FORMAT = `
The file is UTF-8 text of up to 64 KiB, with one answer for each topic, in order:
${TOPICS.join(', ')}. Write one to a line, put blank
lines between them, or number them.`;

try {
  await new Command('npm start --')
    .description(`A panel of four agents hears a book report on ${BOOK}.`)
    .argument('[file]', 'a text file of your own answers, in place of the sample')
    .option('--live', 'answer at a prompt, or a line at a time from a pipe')
    .option('--sequential', 'make the agents take turns, and show how stale their observations get')
    .option('--model <name>', 'let Claude rate and judge; this calls the API, with the key in ANTHROPIC_API_KEY')
    .option('--nats <url>', 'run the agents on the hosts that wait at this NATS server')
    .addHelpText('after', FORMAT)
    .configureOutput({ outputError: (message) => console.error(printable(message)) })
    .action(main)
    .parseAsync();
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(printable(error.message));
  process.exitCode = 1;
}
