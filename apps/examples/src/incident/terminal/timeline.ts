import type { Task } from 'troupe';
import type { Screen } from '../../program/screen.js';
import { printHeading } from '../../program/table.js';
import type { Case } from '../board.js';
import { placeOf } from '../rules/review.js';
import { isRoutine, type Signal } from '../rules/signals.js';
import type { Incident, Timeline } from '../rules/timeline.js';
import { dateAndTime, timeOfDay } from '../rules/timestamp.js';
import { counted, figure, item } from './layout.js';

const MAX_FILES_SHOWN = 20;
const MAX_QUOTE_CHARS = 200;
const MARKS = {
  error: ['ERROR', 'red'],
  warning: ['WARN', 'yellow'],
  change: ['CHANGE', 'cyan'],
  info: ['INFO', 'dim'],
} as const;

const problems = ({ errors, warnings }: Pick<Incident, 'errors' | 'warnings'>): string =>
  `${counted(errors, 'error')}, ${counted(warnings, 'warning')}`;

function period({ from, to }: Pick<Incident, 'from' | 'to'>): string {
  const [start, end] = [dateAndTime(from), dateAndTime(to)];
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? timeOfDay(to) : end}`;
}

export function printReading(screen: Screen, logs: Case, { files }: Timeline, tasks: Task[]): void {
  printHeading(screen, 'Logs');
  for (const { name, lines, entries } of files.slice(0, MAX_FILES_SHOWN)) {
    const rest = lines > entries ? `, ${figure(lines - entries)} of them with no timestamp, read as continuations` : '';
    item(screen, '  ', `${name}: ${counted(lines, 'line')}${rest}`);
  }
  if (files.length > MAX_FILES_SHOWN) item(screen, '  ', `and ${counted(files.length - MAX_FILES_SHOWN, 'more file')}`);
  for (const { name, problem } of files) if (problem) item(screen, '  Read in part: ', `${name}: ${problem}`, 'yellow');
  for (const { name, reason } of logs.skipped) item(screen, '  Skipped: ', `${name}: ${reason}`, 'yellow');

  const owners = tasks.filter(({ id }) => id.startsWith('read-')).map(({ owner }) => owner);
  const shares = [...new Set(owners)]
    .sort()
    .map((name) => `${owners.filter((each) => each === name).length} by ${name}`);
  item(screen, '  ', `Read in ${counted(owners.length, 'part')}: ${shares.join(', ')}.`);
  const lacks = files.flatMap((file) => file.lacks);
  if (lacks.some((each) => each !== 'nothing')) {
    item(screen, '  ', `Times with no zone were taken as UTC${logs.files[0]?.calendar.offset} (see --utc-offset).`);
  }
  if (lacks.includes('year')) item(screen, '  ', "Dates with no year have that of --year, or else of the file's date.");
}

function printSignal(screen: Screen, signal: Signal): void {
  const { level, count, isNew, first } = signal;
  const [mark, style] = MARKS[level];
  const label = `    ${timeOfDay(first.time)} ${mark.padEnd(6)} ${`${figure(count)}×`.padStart(8)} `;
  const quote = first.quote.length > MAX_QUOTE_CHARS ? `${first.quote.slice(0, MAX_QUOTE_CHARS)}…` : first.quote;
  const tag = isRoutine(signal) ? '[routine] ' : isNew ? '[new] ' : '';
  item(screen, label, `${tag}${quote} (${placeOf(first)})`, style);
}

export function printTimeline(screen: Screen, timeline: Timeline): void {
  const { incidents, omitted, background } = timeline;
  printHeading(screen, `Timeline, in UTC: ${period(timeline)}, ${problems(timeline)}`);
  if (incidents.length === 0) item(screen, '  ', 'No burst and no new error pattern stands out.');
  for (const incident of incidents) {
    const { rank, burst, signals, patterns } = incident;
    const what = `${period(incident)}, ${burst ? 'a burst' : 'a new error pattern'}: ${problems(incident)}`;
    item(screen, `  Incident ${rank}: `, what, 'bold');
    for (const signal of signals.toSorted((one, other) => one.first.time - other.first.time))
      printSignal(screen, signal);
    if (patterns > signals.length) item(screen, '    ', `and ${counted(patterns - signals.length, 'lesser pattern')}`);
  }
  if (omitted > 0) item(screen, '  ', `${counted(omitted, 'lesser incident')} left out.`);
  if (background.length > 0) screen.print(screen.paint('bold', '  Outside any incident above, the main patterns'));
  for (const { level, count, pattern, time, until, ...place } of background) {
    const [mark, style] = MARKS[level];
    const when = count === 1 ? dateAndTime(time) : period({ from: time, to: until });
    item(
      screen,
      `    ${mark.padEnd(6)} ${`${figure(count)}×`.padStart(8)} `,
      `${pattern} (${when}, first at ${placeOf(place)})`,
      style,
    );
  }
}
