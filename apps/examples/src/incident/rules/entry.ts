// From the lines of a log to its entries. Each line is read by itself, so one file may mix formats.
import { LEVEL_WORD, type Level, levelNamed, levelNumbered, levelOf, levelOfStatus } from './level.js';
import { type Calendar, findStamp, fromEpoch, type Stamp } from './timestamp.js';

export interface Entry extends Pick<Stamp, 'time' | 'lacks'> {
  level: Level;
  message: string;
  /** The deepest cause in its stack trace. */
  exception?: string;
}

type Fields = Record<string, unknown>;
type Body = Pick<Entry, 'level' | 'message' | 'exception'>;

const MAX_CHARS = 1000;
const MAX_REQUEST_CHARS = 16_000;
const LEVEL_WITHIN_CHARS = 80;
const MAX_WORDS_BEFORE_STAMP = 4;

const KEYS = {
  time: [
    '@timestamp',
    'timestamp',
    'time',
    'ts',
    '@t',
    't',
    'asctime',
    'datetime',
    'time_local',
    'time_iso8601',
    'date',
    '__REALTIME_TIMESTAMP',
  ],
  level: ['level_name', 'level', 'severity', 'levelname', 'log.level', 'lvl', '@l', 'PRIORITY'],
  message: ['message', 'msg', 'log', 'event', '@m', '@mt', 'MESSAGE'],
  error: ['err', 'error', 'exception', 'exc_info', 'stack_trace', 'stack', '@x'],
  status: ['status', 'status_code', 'statusCode'],
  path: ['path', 'uri', 'url', 'request_uri'],
};

const REQUEST = /^\]? "(?:([A-Z]+) ([^\s?"]*)(?=[\s?"]))?(?:[^"\\]|\\.)*" (\d{3})\b/;
const PAIR = /(?<!\S)([\w.@]+)=(?:"((?:[^"\\]|\\.)*)"|(\S*))/g;
const EXCEPTION = /^(?:Caused by: |Exception in thread "[^"]*" )?((?:[\w$.]*(?:Exception|Error)\b|panic:).*)/;
/** Threads, loggers and process ids, which come between the level and the message. */
const CONTEXT = /^(?:[\s:|\]#*-]|\d+(?:#\d+:| ---)|\[(?:[^[\]]|\[[^[\]]*\])*\])+/;
const KUBERNETES: Record<string, Level> = { I: 'info', W: 'warning', E: 'error', F: 'error' };

const tidy = (text: string): string => text.slice(0, MAX_CHARS).replace(/\s+/g, ' ').trim();
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with one
const uncoloured = (text: string): string => text.replace(/\x1b\[[\d;]*m/g, '');

function pick(fields: Fields, what: keyof typeof KEYS): string | undefined {
  for (const key of KEYS[what]) {
    const value = fields[key] ?? (key === 'log.level' ? (fields.log as Fields | undefined)?.level : undefined);
    const plain = typeof value === 'object' ? (value as Fields | null)?.message : value;
    if (typeof plain === 'number' || (typeof plain === 'string' && plain !== '')) return String(plain);
  }
  return undefined;
}

/** The fields of a JSON or logfmt line. */
function fieldsOf(text: string): Fields | undefined {
  if (/^[\w.@]+=/.test(text)) {
    const pairs = [...text.slice(0, 4 * MAX_CHARS).matchAll(PAIR)];
    return Object.fromEntries(pairs.map(([, key, quoted, bare]) => [key, quoted ?? bare]));
  }
  try {
    return text.startsWith('{') ? JSON.parse(text.replace(/,$/, '')) : undefined;
  } catch {
    return undefined;
  }
}

function request(status: string, method = '', path = ''): Body {
  return { level: levelOfStatus(Number(status)), message: tidy(`HTTP ${status} ${method} ${path.split('?')[0]}`) };
}

function bodyOfFields(fields: Fields): Body | undefined {
  const [name = '', status = '', text] = [pick(fields, 'level'), pick(fields, 'status'), pick(fields, 'message')];
  const declared = /^\d+$/.test(name) ? levelNumbered(Number(name)) : levelNamed(name);
  if (/^[1-5]\d\d$/.test(status) && (!text || (Number(status) >= 500 && (declared ?? 'info') === 'info'))) {
    return request(status, typeof fields.method === 'string' ? fields.method : '', pick(fields, 'path'));
  }
  const [error] = uncoloured(pick(fields, 'error') ?? '').split('\n', 1);
  const message = tidy(uncoloured(text ?? error ?? ''));
  if (!declared && !message) return undefined;
  // Docker wraps a line that may have a level of its own.
  if (!declared && !error) return bodyOfText('', message);
  const exception = error && !message.includes(error) ? tidy(error) : undefined;
  return { level: levelOf(declared, message), message, exception };
}

function bodyOfText(before: string, after: string): Body {
  const text = after.slice(0, MAX_CHARS);
  const priority = /^<(\d{1,3})>/.exec(before)?.[1];
  const early = before === '' ? null : LEVEL_WORD.exec(before);
  const late = early ? null : LEVEL_WORD.exec(text.slice(0, LEVEL_WITHIN_CHARS));
  const [, ...names] = early ?? late ?? [];
  const declared =
    KUBERNETES[before] ?? levelNamed(names.join('')) ?? (priority ? levelNumbered(Number(priority) % 8) : undefined);
  const rest = late ? text.slice(late.index + late[0].length) : text;
  const message = tidy(rest.replace(CONTEXT, '')) || tidy(text);
  return { level: levelOf(declared, message), message };
}

function structured(fields: Fields, calendar: Calendar): Entry | undefined {
  const written = pick(fields, 'time') ?? '';
  const epoch = fromEpoch(Number(written));
  const stamp = epoch ? { time: epoch, lacks: 'nothing' as const } : findStamp(written, calendar);
  if (!stamp) return undefined;
  return { time: stamp.time, lacks: stamp.lacks, ...(bodyOfFields(fields) ?? { level: 'info', message: '' }) };
}

/** The entry that a line begins. A line with no timestamp of its own begins none. */
export function entryOf(line: string, calendar: Calendar): Entry | undefined {
  // A log that has been through a web page or a chat has other spaces.
  const text = uncoloured(line).replace(/[\u00a0\u202f]/g, ' ');
  const fields = fieldsOf(text.trim());
  const whole = fields && structured(fields, calendar);
  // Read as text, broken JSON would lose its level without a word.
  if (whole || text.startsWith('{"')) return whole;
  const stamp = findStamp(text, calendar);
  if (!stamp) return undefined;
  const { time, lacks, before, after } = stamp;
  const access = REQUEST.exec(after.slice(0, MAX_REQUEST_CHARS));
  if (access) return { time, lacks, ...request(access[3] ?? '', access[1], access[2]) };
  // A date in the middle of a stack trace or a sentence is not the time of a new entry.
  if (before !== '' && (/^\s+[^\s[]/.test(before) || EXCEPTION.test(before))) return undefined;
  if (before.trim().split(/\s+/).length > MAX_WORDS_BEFORE_STAMP) return undefined;
  const payload = after.replace(/^ (?:std(?:out|err) [FP] )?/, '');
  const inner = fieldsOf(payload);
  return { time, lacks, ...((inner && bodyOfFields(inner)) ?? bodyOfText(before, payload)) };
}

/** The entry with one more of the lines below it. An exception under a harmless line is itself an error. */
export function continued(entry: Entry, line: string): Entry {
  const exception = EXCEPTION.exec(uncoloured(line.slice(0, MAX_CHARS)))?.[1];
  if (!exception) return entry;
  return { ...entry, exception: tidy(exception), level: entry.level === 'warning' ? 'warning' : 'error' };
}

/** What an entry says, in one line. */
export function textOf({ message, exception }: Entry): string {
  return exception ? `${message.slice(0, 200)} | ${exception.slice(0, 200)}` : message.slice(0, 400);
}
