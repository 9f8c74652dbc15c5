import type { Decision, Task } from 'troupe';
import type { Screen } from '../../program/screen.js';
import { printHeading } from '../../program/table.js';
import { printable } from '../../program/text.js';
import { rankOf } from '../board.js';
import type { Draft } from '../rules/hypothesis.js';
import { citationsOf, placeOf } from '../rules/review.js';
import { counted, item } from './layout.js';

const label = (word: string): string => `  ${word.padEnd(13)}`;
const forShell = (word: string): string => (/^[\w./@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function printHypothesis(screen: Screen, { id, status, result, reviews }: Task): void {
  const draft: Draft = result;
  printHeading(screen, `Hypothesis for incident ${rankOf(id)}, drafted by ${draft.by}`);
  if (draft.modelFailure) item(screen, label('API failure'), draft.modelFailure, 'yellow');
  for (const { round, verdict, findings } of reviews) {
    if (verdict === 'reject') item(screen, label('Rejected'), `Draft ${round}: ${findings.join(' ')}`, 'yellow');
  }
  if (status !== 'done') {
    item(screen, label('Dropped'), 'No draft passed the review, so no remediation is proposed.', 'red');
    return;
  }
  item(screen, '  ', draft.statement);
  const citations = citationsOf(draft);
  for (const each of citations) {
    item(screen, label(each === draft.cause ? 'Trigger' : 'Evidence'), `${placeOf(each)} ${each.quote}`, 'dim');
  }
  const checked = `The quotes and times hold for ${counted(citations.length, 'cited line')}.`;
  item(screen, label('Reviewed'), draft.cause ? `${checked} Order in time is no proof of cause.` : checked, 'green');
  item(screen, label('Remediation'), draft.remediation, 'cyan');
}

export function printDecisions(screen: Screen, all: Decision[], dir: string | undefined): void {
  const decisions = all
    .filter(({ kind }) => kind === 'question')
    .sort((one, other) => rankOf(one.id) - rankOf(other.id));
  printHeading(screen, 'Decisions');
  if (decisions.length === 0) item(screen, '  ', 'There is nothing to decide.');
  for (const { id, owner, choice } of decisions) {
    const made = choice === 'approve' ? `approved by ${owner}, for a person to carry out` : `rejected by ${owner}`;
    item(screen, `  Remediation ${rankOf(id)}: `, choice ? made : `waits for ${owner}`);
  }
  const open = decisions.find(({ status }) => status === 'open');
  if (open && dir) {
    const command = `npm run incident -- --dir ${forShell(dir)} --by ${forShell(open.owner)} --approve ${rankOf(open.id)}`;
    screen.print('  To decide, with --approve or --reject:', `    ${printable(command)}`);
  } else if (open) item(screen, '  ', 'This run is not kept. Give --dir FOLDER to be able to decide later.');
  screen.note('This program only reads logs. It has run nothing on your systems, and an approval runs nothing.', 'dim');
}
