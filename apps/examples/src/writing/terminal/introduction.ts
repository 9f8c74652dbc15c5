import type { Screen } from '../../program/screen.js';
import { printRow } from '../../program/table.js';
import { plural } from '../../program/text.js';
import type { Library } from '../library/folder.js';
import { type Commission, SAMPLE } from '../run/commission.js';

const SCRIPTED =
  'SCRIPTED, not Claude. It picks and quotes passages by their words, and leaves its first lead uncited. The tools, the checks and the board are real. Add --model NAME for Claude.';

export function printIntroduction(screen: Screen, commission: Commission, library: Library, tokens: number): void {
  const { folder, topic, model } = commission;
  const { documents, passages, skipped } = library;
  const where = folder === SAMPLE.folder ? 'the sample, about an invented town' : folder;
  screen.note(`The writing team: ${topic}`, 'bold');
  printRow(
    screen,
    'model',
    model ? `${model}, with a budget of ${tokens} tokens` : SCRIPTED,
    model ? undefined : 'yellow',
  );
  printRow(screen, 'documents', `${documents.length} with ${plural(passages.length, 'passage')}, from ${where}`);
  for (const why of new Set(skipped.map(({ why }) => why))) {
    const names = skipped.filter((each) => each.why === why).map(({ name }) => name);
    printRow(screen, 'skipped', `${names.join(', ')} (${why})`, 'yellow');
  }
  screen.print('');
}
