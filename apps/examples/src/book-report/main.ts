import { catchSignals, checkModel, commandFor, interrupt, run, stop } from '../program/command-line.js';
import { InputError } from '../program/input-error.js';
import { Screen } from '../program/screen.js';
import { printUsage } from '../program/usage.js';
import { BOOK, TOPICS } from './lesson.js';
import { fileCast, liveCast, SPEED, sampleCast } from './run/cast.js';
import { openFloor, takeTurns } from './run/floor.js';
import { play } from './run/play.js';
import { startPanel } from './run/start.js';
import { printIntroduction } from './terminal/introduction.js';
import { printGrade, printStaleness, printUnheard } from './terminal/summary.js';
import { Timeline } from './terminal/timeline.js';

interface Flags {
  live?: boolean;
  sequential?: boolean;
  model?: string;
  nats?: string;
}

async function main(file: string | undefined, { live = false, sequential = false, model, nats }: Flags): Promise<void> {
  checkModel(model, 'play without one');
  if (live && file !== undefined) throw new InputError('Give a file of answers or --live, not both.');
  const screen = new Screen();
  const speed = model ? SPEED.withModel : SPEED.usual;
  const cast =
    file !== undefined ? await fileCast(file, speed) : live ? liveCast(screen, interrupt) : sampleCast(speed);
  catchSignals();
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

const command = commandFor('npm start --')
  .description(`A panel of four agents hears a book report on ${BOOK}.`)
  .argument('[file]', 'a text file of your own answers, in place of the sample')
  .option('--live', 'answer at a prompt, or a line at a time from a pipe')
  .option('--sequential', 'make the agents take turns, and show how stale their observations get')
  .option('--model <name>', 'let Claude rate and judge; this calls the API, with the key in ANTHROPIC_API_KEY')
  .option('--nats <url>', 'run the agents on the hosts that wait at this NATS server')
  .addHelpText('after', FORMAT)
  .action(main);

await run(() => command.parseAsync());
