import type { BoardStatus, Task, TroupeEvent } from 'troupe';
import type { Screen } from '../../program/screen.js';
import { printHeading, printRow } from '../../program/table.js';
import { plural, printable } from '../../program/text.js';
import { ARTICLE } from '../rules/draft.js';
import type { Writers } from '../run/start.js';

function blockerText(blocker: Task['blockers'][number]): string {
  if ('task' in blocker) return `waits for ${blocker.task}`;
  return 'decision' in blocker ? `waits for the ${blocker.owner}'s decision` : blocker.reason;
}

function taskText({ title, status, owner = 'nobody', blockers, reviews }: Task): string {
  const verdicts = reviews.map(({ verdict }) => (verdict === 'approve' ? 'approved' : 'rejected')).join(', then ');
  return [`${status}: ${title} (${owner})`, ...blockers.map(blockerText), verdicts].filter(Boolean).join('; ');
}

export function printStatus(screen: Screen, status: BoardStatus, scripted: boolean): void {
  const { objective, tasks, decisions, artifacts, roles } = status;
  printHeading(screen, 'The board');
  if (objective) printRow(screen, 'objective', `${objective.status}: ${objective.goal}`);
  for (const task of tasks) printRow(screen, task.id, taskText(task));
  const questions = decisions.map(({ owner, question }) => `open, for the ${owner}: ${question}`);
  printRow(screen, 'decisions', questions.join(' ') || 'none open');
  printRow(screen, 'artifacts', artifacts.map(({ name, version }) => `${name} v${version}`).join(', ') || 'none');

  const line = (label: string, ...cells: (string | number)[]): string =>
    `  ${printable(label).padEnd(12)}${cells.map((cell) => String(cell).padStart(9)).join('')}`;
  screen.print('', screen.paint('dim', line('role', 'done', 'rejected', 'seconds', 'tokens')));
  for (const { role, done, rejected, timeMs, tokens } of roles) {
    screen.print(line(role ?? 'none', done, rejected, (timeMs / 1000).toFixed(1), tokens));
  }
  if (scripted) screen.note('The scripted model estimates its tokens, and they cost nothing.', 'dim');
}

/** The events of a chain of causes that a reader cares about. */
function stepOf({ type, source, data }: TroupeEvent): string | undefined {
  if (type === 'troupe.decision.made') return `the ${data.by} decided`;
  if (type === 'troupe.decision.requested') return `the ${data.requestedBy} asked`;
  if (type === 'troupe.artifact.written') return `${data.name} v${data.version} written`;
  if (type.startsWith('troupe.task.')) return `${data.id} ${type.slice('troupe.task.'.length)}`;
  return type === 'message' && source === 'outside' ? 'you gave the topic' : undefined;
}

export async function printTrace(screen: Screen, { workspace }: Writers): Promise<void> {
  const { artifacts, outside } = await workspace.provenance(ARTICLE);
  printHeading(screen, 'Where the article comes from');
  for (const { name, version, by, sources } of artifacts) {
    const passages = sources.filter((source) => typeof source === 'string');
    const others = sources.flatMap((source) =>
      typeof source !== 'string' && 'artifact' in source ? source.artifact : [],
    );
    const shown = name === ARTICLE || passages.length < 2 ? passages : [plural(passages.length, 'passage')];
    printRow(screen, `${name} v${version}`, `by the ${by}, from ${[...others, ...shown].join(', ') || 'no source'}`);
  }
  printRow(screen, 'in all', plural(outside.length, 'passage'));
  const causes = await workspace.why({ artifact: ARTICLE });
  printRow(
    screen,
    'why',
    causes
      .flatMap((event) => stepOf(event) ?? [])
      .reverse()
      .join(' → '),
  );
}
