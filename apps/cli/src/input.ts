// The one place that reads what a user gives: an argument, a file or standard input.
import { createReadStream } from 'node:fs';
import { EXIT, Failure } from './failure.js';
import { shorten } from './terminal/table.js';

const STDIN = '-';
/** Far above the default of `limits.eventBytes`, which is the team's to enforce. This one only bounds memory. */
const MAX_MIB = 64;
const QUOTING = `Put single quotes around it, so that the shell leaves the double ones: '{"text": "hello"}'. For plain text, use --text.`;
/** In JSON: an escape, a quote or a number. */
const TOKEN = /\\.|"|-?\d[\d.eE+-]*/g;

const nameOf = (file: string) => (file === STDIN ? 'Standard input' : file);

async function readBytes(file: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === STDIN ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    if (size > MAX_MIB * 1024 ** 2) throw new Error(`it is larger than ${MAX_MIB} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function decode(bytes: Buffer, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Failure(EXIT.usage, `${nameOf(file)} is not UTF-8 text.`, 'Save it as UTF-8.');
  }
}

/** A file's text, or standard input's for `-`. */
export async function readText(file: string): Promise<string> {
  const bytes = await readBytes(file).catch((error: Error) => {
    throw new Failure(EXIT.usage, `Could not read ${file === STDIN ? 'standard input' : file}: ${error.message}`);
  });
  const text = decode(bytes, file).replace(/\r\n?/g, '\n').trimEnd();
  if (text === '') throw new Failure(EXIT.usage, `${nameOf(file)} is empty.`);
  return text;
}

/** `JSON.parse` reads `1e999` as Infinity, which would travel on as `null`, and rounds a long id to another. */
function misreadNumberIn(json: string): string | undefined {
  let inString = false;
  for (const [token] of json.matchAll(TOKEN)) {
    if (token === '"') inString = !inString;
    else if (!inString) {
      const value = Number(token);
      if (!Number.isFinite(value) || (/^-?\d{16,}$/.test(token) && `${value}` !== token)) return token;
    }
  }
  return undefined;
}

function parseJson(json: string, subject: string, hint: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch (error) {
    throw new Failure(EXIT.usage, `${subject} is not JSON: ${(error as Error).message.replace(/\s+/g, ' ')}.`, hint);
  }
  const misread = misreadNumberIn(json);
  if (misread === undefined) return value;
  throw new Failure(
    EXIT.usage,
    `${subject} holds a number that is too large: ${shorten(misread)}. Give it as a string.`,
  );
}

/** The JSON in an argument or in a file. Either may be `-`. */
export async function readJson(argument: string | undefined, file: string | undefined): Promise<unknown> {
  if (argument !== undefined && argument !== STDIN) return parseJson(argument, 'The data', QUOTING);
  const source = argument ?? file;
  const hint = 'It should hold one JSON value, with no comments or trailing commas.';
  return source === undefined ? undefined : parseJson(await readText(source), nameOf(source), hint);
}

/** The text in an argument or in a file. Either may be `-`. */
export async function readPlain(argument: string | undefined, file: string | undefined): Promise<string | undefined> {
  if (argument !== undefined && argument !== STDIN) return argument;
  const source = argument ?? file;
  return source === undefined ? undefined : readText(source);
}
