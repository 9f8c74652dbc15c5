import { InputError } from '../../program/input-error.js';
import { TOPICS, type Topic } from '../lesson.js';

export interface Answers {
  answers: { topic: Topic; text: string }[];
  /** The numbers of the lines that were taken for titles or headings. */
  headings: number[];
}

interface Row {
  line: number;
  text: string;
}

/** An answer, the line that it starts on, and its place among the topics, from 1. */
interface Entry extends Row {
  place: number;
}

const HEADING = /^#+( |$)/;
const RULE = /^([-=_*] ?){3,}$/;
const BULLET = /^[-*•–]( |$)/;
const NUMBER = /^(?:(?:answer|topic|question|[aq#]) ?)?\(?(\d{1,2})(?:[.):]\)?(?!\d)| [-–—](?= |$))/i;
const LABEL = new RegExp(`^(${TOPICS.join('|')})(?::|$)`, 'i');
const SENTENCE_END = /[.!?…]["'”’)]*$/;
const HOW_TO_SEPARATE = 'Number the answers, and start the line of a title with "# ".';

const joined = (rows: Row[]): Row => ({ line: rows[0]?.line ?? 0, text: rows.map(({ text }) => text).join(' ') });

/** The start of an answer, if the row has a number, a topic's name or a bullet in front. */
function marked({ line, text }: Row, bullets: boolean, previous: number): Entry | undefined {
  const number = NUMBER.exec(text);
  const rest = text.slice(number?.[0].length).trim();
  const label = LABEL.exec(rest);
  // A wrapped sentence can leave a word such as "plot" alone on a line, but not with a capital.
  const named = label && (label[0].endsWith(':') || /^[A-Z]/.test(rest)) ? label : undefined;
  if (named) {
    const place = TOPICS.findIndex((topic) => rest.toLowerCase().startsWith(topic)) + 1;
    return { line, place, text: rest.slice(named[0].length) };
  }
  if (number) return { line, place: Number(number[1]), text: rest };
  return bullets && BULLET.test(text) ? { line, place: previous + 1, text: text.slice(1) } : undefined;
}

function byMarks(rows: Row[]): { entries: Entry[]; before: Row[] } {
  // Among numbered answers, bullets are points within an answer.
  const bullets = !rows.some((row) => marked(row, false, 0));
  const entries: Entry[] = [];
  const before: Row[] = [];
  for (const row of rows) {
    const current = entries.at(-1);
    const start = marked(row, bullets, current?.place ?? 0);
    if (start) entries.push(start);
    else if (current) current.text += ` ${row.text}`;
    else before.push(row);
  }
  return { entries, before };
}

function paragraphsOf(rows: Row[]): Row[][] {
  const paragraphs: Row[][] = [];
  for (const row of rows) {
    const current = paragraphs.at(-1);
    if (current?.at(-1)?.line === row.line - 1) current.push(row);
    else paragraphs.push([row]);
  }
  return paragraphs;
}

/** Whether a long line stops mid-sentence, in a paragraph whose writer does use capitals or full stops. */
function isWrapped(rows: Row[]): boolean {
  const capitals = /^\p{Lu}/u.test(rows[0]?.text ?? '');
  const fullStops = SENTENCE_END.test(rows.at(-1)?.text ?? '');
  return rows.some(({ text }, index) => {
    const next = rows[index + 1]?.text;
    if (next === undefined || text.length < 30 || SENTENCE_END.test(text)) return false;
    return /^\p{Ll}/u.test(next) ? capitals || fullStops : fullStops && rows.length === 2;
  });
}

function byLayout(rows: Row[]): Row[] {
  const paragraphs = paragraphsOf(rows);
  if (paragraphs.length >= TOPICS.length) return paragraphs.map(joined);
  const finished = rows.filter(({ text }) => SENTENCE_END.test(text)).length;
  const oneLineEach = rows.length === TOPICS.length && finished >= TOPICS.length - 1;
  if (oneLineEach || !paragraphs.some(isWrapped)) return rows;
  const doubtful = paragraphs.length === 1 && rows.slice(0, -1).find(({ text }) => SENTENCE_END.test(text));
  if (!doubtful) return paragraphs.map(joined);
  const advice = 'Put a blank line between answers, or number them.';
  throw new InputError(
    `Its lines are wrapped, and line ${doubtful.line + 1} may or may not start an answer. ${advice}`,
  );
}

function onTopics(entries: Entry[]): Answers['answers'] {
  const answers = entries.map(({ line, place, text }, index) => {
    const topic = TOPICS[place - 1];
    if (!topic) {
      const topics = `there are ${TOPICS.length} topics (${TOPICS.join(', ')})`;
      throw new InputError(`Line ${line} starts answer ${place}, but ${topics}. ${HOW_TO_SEPARATE}`);
    }
    const twin = entries.slice(0, index).find((other) => other.place === place);
    if (twin) throw new InputError(`Lines ${twin.line} and ${line} both start answer ${place}. Renumber one of them.`);
    return { topic, text: text.trim() };
  });
  return answers.filter(({ text }) => text !== '');
}

/** Divides a file's text into one answer for each topic. What cannot be divided with confidence is refused. */
export function splitAnswers(text: string): Answers {
  const all = text
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((raw, index) => ({
      line: index + 1,
      text: raw
        .replace(/\u200b/g, '')
        .replace(/\s+/g, ' ')
        .trim(),
    }))
    .filter((row) => row.text !== '' && !RULE.test(row.text));
  const rows = all.filter((row) => !HEADING.test(row.text));
  const { entries, before } = byMarks(rows);
  // Text above the first mark is a title only if the marks start from the first topic and go on.
  const useMarks = entries.length > 0 && (before.length === 0 || (entries[0]?.place === 1 && entries.length > 1));
  const answers = onTopics(useMarks ? entries : byLayout(rows).map((row, index) => ({ ...row, place: index + 1 })));
  if (answers.length === 0)
    throw new InputError('It holds no answers. Write one for each topic, each on its own line.');
  const headings = all.filter((row) => HEADING.test(row.text) || (useMarks && before.includes(row)));
  return { answers, headings: headings.map(({ line }) => line) };
}
