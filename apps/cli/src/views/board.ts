import type { Reads } from '@troupe/troupe/control-api';
import { bold, dim, indent, type Line, paragraphs, section, toned, wrap } from '../terminal/line.js';
import { fields, headed, shorten, table } from '../terminal/table.js';
import { ago, brief, inFull, joined, type Setting, span, statusOf, toRun } from './words.js';

export type Board = Reads['/v1/status'];
export type Task = Board['tasks'][number];
type Decision = Board['decisions'][number];

/** What moves comes first. */
export const STATUSES: Task['status'][] = ['blocked', 'review', 'claimed', 'ready', 'waiting', 'done', 'cancelled'];
const NARROW = 64;

const blockersOf = ({ blockers }: Task) =>
  joined(
    blockers.map((blocker) => {
      if ('task' in blocker) return blocker.status === 'cancelled' ? `${blocker.task} (cancelled)` : blocker.task;
      return 'decision' in blocker ? `${blocker.owner}'s decision` : blocker.reason;
    }),
  );

export const inOrder = (tasks: Task[]) =>
  [...tasks].sort((one, other) => STATUSES.indexOf(one.status) - STATUSES.indexOf(other.status));

export function tasksView(tasks: Task[], { width, now }: Setting): Line[] {
  if (tasks.length === 0) return [];
  const wide = (text: string) => (width < NARROW ? '' : text);
  const rows = tasks.map((task) => [
    task.id,
    statusOf(task.status),
    wide(span(now - task.since)),
    task.owner ?? '',
    wide(shorten(blockersOf(task), 60)),
    shorten(task.title),
  ]);
  return headed(['TASK', 'STATUS', 'FOR', 'OWNER', 'WAITS FOR', 'TITLE'], rows, width);
}

export function objectiveView({ objective, subTeams }: Board, { width }: Setting): Line[] {
  const state = objective && objective.status !== 'open' ? ` (${objective.status})` : '';
  return fields(
    [
      ['Objective', objective && shorten(objective.goal, 500) + state],
      ['Done when', objective?.status === 'open' && objective.doneWhen && shorten(objective.doneWhen, 500)],
      ['Summary', objective?.summary && shorten(objective.summary, 500)],
      ...subTeams.map(({ subTeam, goal }): [string, string] => ['Sub-team', `${subTeam}: ${shorten(goal)}`]),
    ],
    width,
  );
}

export function documentsView(documents: Board['artifacts'], setting: Setting): Line[] {
  const rows = documents.map(({ name, version, by, time }) => [
    name,
    `v${version}`,
    `by ${by}`,
    dim(ago(time, setting)),
  ]);
  return table(rows, setting.width);
}

export function boardView(board: Board, setting: Setting): Line[] {
  const inner = { ...setting, width: setting.width - 2 };
  return paragraphs(
    objectiveView(board, setting),
    board.tasks.length > 0 ? tasksView(inOrder(board.tasks), setting) : ['There are no tasks.'],
    section('Artifacts', documentsView(board.artifacts, inner)),
    section('Notes', documentsView(board.notes, inner)),
  );
}

export function taskView(task: Task, setting: Setting): Line[] {
  const width = setting.width - 2;
  const about = fields(
    [
      ['title', task.title],
      ['description', task.description],
      ['owner', task.owner],
      ['role', task.role],
      ['depends on', task.dependsOn.join(', ')],
      ['waits for', blockersOf(task)],
      ['artifacts', task.artifacts?.map(({ name, version }) => `${name} v${version}`).join(', ')],
      ['data', brief(task.data)],
      ['result', task.result !== undefined && inFull(task.result)],
    ],
    width,
  );
  const history = [
    { time: task.addedAt, text: `${task.addedBy} added it` },
    ...task.handovers.map(({ time, how, by, to }) => ({
      time,
      text: `${by} ${how} it${to && to !== by ? ` to ${to}` : ''}`,
    })),
    ...task.reviews.map(({ time, by, verdict, findings }) => ({
      time,
      text: joined([`${by} ${verdict === 'approve' ? 'approved' : 'rejected'} it`, findings.join('; ')], ': '),
    })),
  ].sort((one, other) => one.time - other.time);
  return paragraphs(
    [[bold(task.id), ' is ', statusOf(task.status), dim(`, as of ${ago(task.since, setting)}`)], ...indent(about)],
    section(
      'History',
      fields(
        history.map(({ time, text }) => [ago(time, setting), text]),
        width,
      ),
    ),
    section(
      'Answers',
      task.answers.flatMap(({ question, choice, by }) => wrap('', `${question} ${by}: ${choice}`, width)),
    ),
  );
}

/** Who is asking the command line, and who else has a token of their own. */
export interface Answerers {
  person: string | null;
  people: string[];
}

/** A question with the commands that answer it, or with the answer that it got. */
export function decisionView(decision: Decision, { person, people }: Answerers, setting: Setting): Line[] {
  const { id, owner, status, question, options, holds = [], details, kind } = decision;
  const { width } = setting;
  const open = status === 'open';
  const about = joined([
    `${id} for ${owner}`,
    `asked by ${decision.requestedBy} ${ago(decision.requestedAt, setting)}`,
    open && decision.overdue && 'overdue',
    open && holds.length > 0 && shorten(`holds ${holds.join(', ')}`),
  ]);
  const hasToken = people.includes(owner);
  const as = person === owner || hasToken ? [] : ['--by', owner];
  const outcome = joined([`${status} by ${decision.by}`, decision.choice, decision.note], ': ');
  // Whoever approves a call must see all of its input, which the question may only begin.
  const input =
    kind === 'approval' ? JSON.stringify(details?.input) : details === undefined ? '' : JSON.stringify(details);
  return [
    ...wrap(toned(open ? (decision.overdue ? 'red' : 'yellow') : 'dim', '? '), bold(question), width),
    ...wrap('  ', dim(about), width),
    ...(open && input && !question.includes(input) ? wrap('  ', input, width) : []),
    ...(open && hasToken && person !== owner
      ? wrap('  ', dim(`With the token of ${owner} in TROUPE_TOKEN:`), width)
      : []),
    ...(open
      ? indent((options ?? ['ANSWER']).map((choice) => toRun(setting, 'decide', [id, choice], as)))
      : wrap('  ', outcome, width)),
  ];
}
