import type { Screen } from '../../program/screen.js';
import { plural, wrap } from '../../program/text.js';
import type { Grade } from '../events.js';
import { TOPICS } from '../lesson.js';
import type { Ages } from '../run/staleness.js';

const MAX_UNHEARD_SHOWN = 5;

const MEASURES = [
  ['answer', 'the answer'],
  ['timekeeper', 'clock reading'],
  ['depth', 'depth rating'],
  ['grader', 'running grade'],
] as const;

export function printStaleness(screen: Screen, decisions: Ages[], sequential: boolean): void {
  if (decisions.length === 0) return;
  const row = (label: string, ...cells: string[]): string =>
    `  ${label.padEnd(14)}${cells.map((cell) => cell.padStart(10)).join('')}`;
  screen.print('');
  screen.note(`Staleness: age at the moment of decision, ${sequential ? 'taking turns' : 'in parallel'}`, 'bold');
  screen.print(screen.paint('dim', row('', 'mean', 'worst', 'in time')));
  for (const [key, label] of MEASURES) {
    const ages = decisions.flatMap((each) => each[key] ?? []);
    const mean = Math.round(ages.reduce((sum, age) => sum + age, 0) / ages.length);
    const figures = ages.length > 0 ? [`${mean} ms`, `${Math.max(...ages)} ms`] : ['-', '-'];
    screen.print(row(label, ...figures, `${ages.length} of ${decisions.length}`));
  }
  screen.note(sequential ? 'Run it without --sequential to compare.' : 'Add --sequential to compare.', 'dim');
}

export function printUnheard(screen: Screen, answers: string[]): void {
  if (answers.length === 0) return;
  screen.print('');
  screen.note(`The lesson ended with ${plural(answers.length, 'answer')} not heard or graded:`, 'yellow');
  for (const answer of answers.slice(0, MAX_UNHEARD_SHOWN)) {
    const [first, ...rest] = wrap(answer, screen.width - 4);
    screen.print(`  ${first}${rest.length > 0 ? ' …' : ''}`);
  }
  if (answers.length > MAX_UNHEARD_SHOWN) screen.print(`  and ${answers.length - MAX_UNHEARD_SHOWN} more`);
}

export function printGrade(screen: Screen, { letter, score, ratings }: Grade): void {
  screen.print('');
  if (ratings.length === 0) {
    screen.note('No grade: no answer was given.', 'bold');
    return;
  }
  screen.note(`Final grade: ${letter} (${score.toFixed(1)} of 3)`, ['bold', 'green']);
  for (const topic of TOPICS) {
    const given = ratings.filter((each) => each.topic === topic).map(({ rating }) => rating);
    screen.print(`  ${topic.padEnd(12)}${given.join(', then ') || 'not answered'}`);
  }
}
