import { threadId } from 'node:worker_threads';
import type { AgentInfo, TroupeEvent, WindowResult } from 'troupe';
import type { Screen, Style } from '../../program/screen.js';
import { minutes, plural } from '../../program/text.js';
import type { Data, Grade } from '../events.js';
import { MODEL_WINDOW_MS, TOPICS, WINDOW_MS } from '../lesson.js';
import { type Ages, agesAt, OBSERVERS } from '../run/staleness.js';
import type { Panel } from '../run/start.js';
import type { Staging } from '../team.js';
import { printHeadings, printRow } from './rows.js';

const ENDINGS: Record<Data<'lesson.ended'>['reason'], string> = {
  covered: 'That was the last topic.',
  'time-up': 'Time is up.',
  'student-left': 'The student has stopped.',
};

const standing = ({ letter, score, ratings }: Grade): string =>
  `${letter} (${score.toFixed(1)}) from ${plural(ratings.length, 'rating')}`;

function contents({ arrived, missing, late }: WindowResult): string {
  const list = (events: TroupeEvent[]): string => [...new Set(events.map(({ source }) => source))].join(', ');
  const parts = [`held ${list(arrived) || 'nothing'}`];
  if (missing.length > 0) parts.push(`missing ${missing.join(', ')}`);
  if (late.length > 0) parts.push(`late from before: ${list(late)}`);
  return parts.join('; ');
}

/** Prints what the team's events say. Times are the journal's, and threads are the ones that the runtime reports. */
export class Timeline {
  /** One for each decision. */
  readonly ages: Ages[] = [];
  readonly #screen: Screen;
  readonly #sequential: boolean;
  readonly #model: string | undefined;
  readonly #threads: Map<string, number | null>;
  /** By `seq`: when each answer was given, and whether its window has closed. */
  readonly #answers = new Map<number, { time: number; closed: boolean }>();
  #startedAt = Date.now();
  #window: WindowResult | undefined;
  #collecting = false;
  #pressure: string | undefined;

  constructor(screen: Screen, team: Panel, agents: AgentInfo[], { sequential = false, model }: Staging) {
    this.#model = model;
    this.#screen = screen;
    this.#sequential = sequential;
    this.#threads = new Map([...agents.map(({ name, thread }) => [name, thread] as const), ['student', threadId]]);
    this.#followLesson(team);
    this.#followPanel(team);
    this.#followSupervision(team);
  }

  /** Shows what the grader answered when it was asked after the kill. */
  recovered(grade: Grade): void {
    const ratings = grade.ratings.map(({ rating }) => rating).join(' ') || 'none yet';
    this.#row({ time: Date.now(), source: 'grader' }, `is back with its state: ratings ${ratings}`, 'green');
  }

  #row({ time, source }: Pick<TroupeEvent, 'time' | 'source'>, text: string, style?: Style): void {
    const who = source === 'outside' ? 'student' : source;
    const seconds = (time - this.#startedAt) / 1000;
    printRow(this.#screen, { seconds, who, thread: this.#threads.get(who), text, style });
  }

  #followLesson(team: Panel): void {
    team.subscribe('lesson.started', ({ time }) => {
      this.#startedAt = time;
      printHeadings(this.#screen);
    });
    team.subscribe('question.asked', (event) => {
      const { topic, text, probe } = event.data;
      if (!probe) this.#screen.print('');
      const title = `Topic ${TOPICS.indexOf(topic) + 1} of ${TOPICS.length}, ${topic}. `;
      this.#row(event, probe ? text : title + text, 'bold');
    });
    team.subscribe('answer.given', (event) => {
      this.#answers.set(event.seq, { time: event.time, closed: false });
      this.#collecting = true;
      this.#row(event, `“${event.data.text}”`);
    });
    team.subscribe('question.passed', (event) => this.#row(event, 'has nothing to add', 'dim'));
    team.subscribe('lesson.ended', (event) => this.#row(event, ENDINGS[event.data.reason], 'bold'));
  }

  #followPanel(team: Panel): void {
    team.subscribe('observation.time', (event) => {
      const { secondsLeft, pressure } = event.data;
      this.#screen.setPrompt(`${minutes(secondsLeft)} > `);
      // All thirty ticks would bury the rest.
      if (pressure === this.#pressure && !this.#collecting) return;
      const advice = pressure === 'high' ? ': hurry' : '';
      this.#row(event, `${minutes(secondsLeft)} left, pressure ${pressure}${advice}`, advice ? 'yellow' : 'dim');
      this.#pressure = pressure;
    });
    team.subscribe('answer.heard', (event) => {
      if (!this.#sequential)
        this.#row(event, `hears it; the ${this.#model ? MODEL_WINDOW_MS : WINDOW_MS} ms window is open`, 'dim');
    });
    team.subscribe('observation.depth', (event) => {
      const { topic, rating, recommends, evidence } = event.data;
      const answer = this.#answers.get(event.cause ?? 0);
      const verdict = `rates it ${rating}/3, says ${recommends.replace('-', ' ')} (${this.#model ? 'Claude' : 'heuristic'}: ${evidence})`;
      if (!answer?.closed) return this.#row(event, verdict);
      this.#row(event, `LATE, ${event.time - answer.time} ms after the ${topic} answer: ${verdict}`, 'yellow');
    });
    team.subscribe('observation.grade', (event) => this.#row(event, `running grade ${standing(event.data)}`));
    team.subscribe('troupe.window.closed', ({ time, data }) => {
      this.#answers.set(data.trigger.seq, { time: data.trigger.time, closed: true });
      this.#window = data;
      this.#collecting = false;
      const text = `closed at ${time - data.trigger.time} ms: ${contents(data)}`;
      this.#row({ time, source: 'window' }, text, data.missing.length > 0 ? 'yellow' : 'dim');
    });
    team.subscribe('decision.made', (event) => {
      this.#row(event, `${event.data.action === 'probe' ? 'PROBE' : 'MOVE ON'}: ${event.data.reason}`, 'magenta');
      if (!this.#window) return;
      const ages = agesAt(event.time, this.#window);
      this.ages.push(ages);
      const each = OBSERVERS.filter((name) => name in ages).map((name) => `${name} ${ages[name]} ms`);
      if (this.#sequential) this.#row(event, `stale by: ${each.join(', ')}`, 'yellow');
    });
  }

  #followSupervision(team: Panel): void {
    team.subscribe('troupe.agent.crashed', ({ time, data }) => {
      this.#row({ time, source: data.agent }, `is down: ${data.error.message}`, 'red');
    });
    team.subscribe('troupe.agent.started', ({ time, data }) => {
      this.#threads.set(data.agent, data.thread);
      this.#row({ time, source: 'supervisor' }, `restarted ${data.agent} on thread ${data.thread}`, 'red');
    });
    team.subscribe('troupe.dead-letter', ({ time, data }) =>
      this.#row({ time, source: data.agent }, data.message, 'red'),
    );
  }
}
