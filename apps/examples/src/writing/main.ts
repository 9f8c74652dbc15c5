import { InvalidArgumentError } from 'commander';
import { catchSignals, checkModel, commandFor, run, stop, userPath } from '../program/command-line.js';
import { InputError } from '../program/input-error.js';
import { Screen } from '../program/screen.js';
import { printable } from '../program/text.js';
import { printUsage } from '../program/usage.js';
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

const EXIT_CODES = { unverified: 1, waiting: 2 };

interface Flags {
  topic?: string;
  out: string;
  dir?: string;
  decide?: string;
  model?: string;
  budget: number;
}

const screen = new Screen();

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
  const article = ending.kind === 'written' ? await deliver(team, commission, userPath(flags.out)) : undefined;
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
  const { topic, model, budget: tokens } = flags;
  const dir = flags.dir === undefined ? undefined : userPath(flags.dir);
  checkModel(model, 'run on a script');
  const commission = await commissionOf({ folder, topic, model }, dir);
  const library = await readLibrary(commission.folder);
  await checkWritable(userPath(flags.out));
  printIntroduction(screen, commission, library, tokens);
  if (library.documents.length === 0)
    throw new InputError(`${commission.folder} has no text or Markdown to work from.`);
  if (dir !== undefined) await keep(commission, dir);

  const author = new Author(screen, flags.decide);
  stop.signal.addEventListener('abort', () => author.close());
  catchSignals();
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

const command = commandFor('npm run write --')
  .description('Six agents write a cited article from a folder of your documents.')
  .argument('[folder]', 'your text and Markdown files, in place of the sample')
  .option('--topic <text>', 'what the article is about; needed with a folder')
  .option('--out <file>', 'where to write it; a name that is taken gets a number', 'article.md')
  .option('--decide <number>', 'answer the decision with this option, in place of the prompt')
  .option('--dir <folder>', 'keep the work here, so that a later run can go on with it')
  .option('--model <name>', 'run on Claude; this sends passages to the API, with the key in ANTHROPIC_API_KEY')
  .option('--budget <tokens>', 'the most that the team may use, over all runs in one --dir', tokensIn, 1_500_000)
  .action(main);

await run(() => command.parseAsync());
