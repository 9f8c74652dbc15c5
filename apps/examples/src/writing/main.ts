import { Command, InvalidArgumentError } from 'commander';
import { TroupeError } from 'troupe';
import { InputError } from '../book-report/students/input-error.js';
import { Screen } from '../book-report/terminal/screen.js';
import { printUsage } from '../book-report/terminal/summary.js';
import { printable } from '../book-report/terminal/text.js';
import { readLibrary } from './library/folder.js';
import { checkWritable } from './run/article-file.js';
import { type Commission, commissionOf, keep } from './run/commission.js';
import { deliver } from './run/deliver.js';
import { type Writers, withTeam } from './run/start.js';
import { type Ending, work } from './run/work.js';
import { printStatus, printTrace } from './terminal/board.js';
import { printIntroduction } from './terminal/introduction.js';
import { Author } from './terminal/person.js';
import { followTeam } from './terminal/timeline.js';

const EXIT_CODES = { unverified: 1, waiting: 2, SIGINT: 130, SIGTERM: 143 };

interface Flags {
  topic?: string;
  out: string;
  dir?: string;
  decide?: string;
  model?: string;
  budget: number;
}

const screen = new Screen();
const stop = new AbortController();

function checkModel(model: string): void {
  if (model.trim() === '') throw new InputError('--model takes the name of a model, such as claude-haiku-5-5.');
  if (process.env.ANTHROPIC_API_KEY?.trim()) return;
  throw new InputError('--model needs a key. Set ANTHROPIC_API_KEY, or leave out --model to run on a script.');
}

function tokensIn(text: string): number {
  if (/^[1-9]\d{0,11}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, such as 500000.');
}

function howToAnswer({ dir, model }: Flags): string {
  if (dir === undefined)
    return 'This work was not kept. Run again with --decide NUMBER, or with --dir to answer later.';
  return `To answer it, run again with --dir ${dir}${model ? ` --model ${model}` : ''} --decide NUMBER.`;
}

async function conclude(team: Writers, ending: Ending, commission: Commission, flags: Flags): Promise<void> {
  const article = ending.kind === 'written' ? await deliver(team, commission, flags.out) : undefined;
  if (article) await printTrace(screen, team);
  printStatus(screen, await team.workspace.status(), !flags.model);
  if (flags.model) printUsage(screen, await team.usage());
  screen.print('');
  if (ending.kind === 'stopped') throw new InputError(ending.reason);
  if (!article) {
    screen.note(`The decision is open, so there is no article yet. ${howToAnswer(flags)}`, 'yellow');
    process.exitCode = EXIT_CODES.waiting;
    return;
  }
  for (const doubt of article.doubts) screen.note(`Unverified: ${doubt}`, 'red');
  if (article.doubts.length > 0) process.exitCode = EXIT_CODES.unverified;
  screen.print(screen.paint('bold', printable(`The article is in ${article.path}`)));
}

async function main(folder: string | undefined, flags: Flags): Promise<void> {
  const { topic, model, dir, budget: tokens } = flags;
  if (model !== undefined) checkModel(model);
  const commission = await commissionOf({ folder, topic, model }, dir);
  const library = await readLibrary(commission.folder);
  await checkWritable(flags.out);
  printIntroduction(screen, commission, library, tokens);
  if (library.documents.length === 0)
    throw new InputError(`${commission.folder} has no text or Markdown to work from.`);
  if (dir !== undefined) await keep(commission, dir);

  const author = new Author(screen, flags.decide);
  function interrupt(signal: 'SIGINT' | 'SIGTERM'): void {
    process.exitCode = EXIT_CODES[signal];
    stop.abort();
    author.close();
  }
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  // A reader such as `head` may close the pipe early. The article is still wanted.
  process.stdout.on('error', () => {});
  try {
    await withTeam(commission, { dir, tokens, signal: stop.signal }, async (team) => {
      followTeam(screen, team);
      const ending = await work(team, commission.topic, (decision) => author.decide(decision));
      if (author.unheard) screen.note('No decision was open, so --decide changed nothing.', 'yellow');
      if (!stop.signal.aborted) await conclude(team, ending, commission, flags);
    });
  } finally {
    author.close();
  }
}

try {
  await new Command('npm run write --')
    .description('Six agents write a cited article from a folder of your documents.')
    .argument('[folder]', 'your text and Markdown files, in place of the sample')
    .option('--topic <text>', 'what the article is about; needed with a folder')
    .option('--out <file>', 'where to write it; a name that is taken gets a number', 'article.md')
    .option('--decide <number>', 'answer the decision with this option, in place of the prompt')
    .option('--dir <folder>', 'keep the work here, so that a later run can go on with it')
    .option('--model <name>', 'run on Claude; this sends passages to the API, with the key in ANTHROPIC_API_KEY')
    .option('--budget <tokens>', 'the most that the team may use, over all runs in one --dir', tokensIn, 1_500_000)
    .configureOutput({ outputError: (message) => console.error(printable(message)) })
    .action(main)
    .parseAsync();
} catch (error) {
  // An interruption closes the team under whatever was waiting for it.
  if (!stop.signal.aborted) {
    if (!(error instanceof InputError || error instanceof TroupeError)) throw error;
    console.error(printable(error.message));
    process.exitCode = 1;
  }
}
