// The one place that reads what a user gives as data: an argument, a file or standard input.
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { EXIT, Failure } from './failure.js';

const STDIN = '-';
const QUOTING = `Put single quotes around it, so that the shell leaves the double ones: '{"text": "hello"}'. For plain text, use --text.`;

const nameOf = (file: string) => (file === STDIN ? 'Standard input' : file);

/** A file's text, or standard input's for `-`. Windows PowerShell saves UTF-16, and marks it. */
export async function readText(file: string): Promise<string> {
  const bytes = await (file === STDIN ? buffer(process.stdin) : readFile(file)).catch((error: Error) => {
    throw new Failure(EXIT.usage, `Could not read ${file}: ${error.message}`);
  });
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    text = '\0';
  }
  if (text.includes('\0')) throw new Failure(EXIT.usage, `${nameOf(file)} is not UTF-8 text.`, 'Save it as UTF-8.');
  if (text.trim() === '') throw new Failure(EXIT.usage, `${nameOf(file)} is empty.`);
  return text.replace(/\r\n?/g, '\n').trimEnd();
}

/** `JSON.parse` reads `1e999` as Infinity, which would travel on as `null`, and rounds a long id to another. */
function isMisread(value: unknown, json: string): boolean {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  return !Number.isFinite(value) || (/[:[,\s]-?\d{16,}\s*[,\]}]/.test(`[${json}]`) && !json.includes(`${value}`));
}

function parseJson(json: string, subject: string, hint: string): unknown {
  try {
    return JSON.parse(json, (_key, value) => {
      if (!isMisread(value, json)) return value;
      throw new Failure(EXIT.usage, `${subject} holds a number that is too large. Give it as a string.`);
    });
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(EXIT.usage, `${subject} is not JSON: ${(error as Error).message}.`, hint);
  }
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

export interface DataFlags {
  file?: string;
  text?: string;
  textFile?: string;
}

/** Gives a command its last argument, the event's data, and the other ways to give that. */
export function withData(command: Command): Command {
  return command
    .argument('[json]', "the event's data, or - for standard input (default: {})")
    .addOption(new Option('--file <path>', 'read the data from a JSON file').conflicts(['text', 'textFile']))
    .addOption(new Option('--text <text>', 'send { "text": … }; - reads standard input').conflicts('textFile'))
    .option('--text-file <path>', 'send a text file as { "text": … }');
}

export async function dataOf(json: string | undefined, { file, text, textFile }: DataFlags): Promise<unknown> {
  if (json !== undefined && (file ?? text ?? textFile) !== undefined) {
    throw new Failure(EXIT.usage, 'Give the data once: as JSON, or with --file, --text or --text-file.');
  }
  const plain = await readPlain(text, textFile);
  return plain === undefined ? readJson(json, file) : { text: plain };
}

/** The type and data for one agent. Plain text is a `message`, and a sentence in the type's place is plain text. */
export async function eventOf(type: string | undefined, json: string | undefined, flags: DataFlags) {
  const isPlain = (flags.text ?? flags.textFile) !== undefined;
  if (type === undefined && !isPlain) {
    throw new Failure(
      EXIT.usage,
      "missing required argument 'type'",
      "Give the event's type, or a message with --text.",
    );
  }
  const data = await dataOf(json, flags);
  if (type === undefined || data !== undefined) return { type: type ?? 'message', data };
  if (/^\s*[{[]/.test(type)) throw new Failure(EXIT.usage, "Give the event's type before its data.");
  return /\s/.test(type) ? { type: 'message', data: { text: type } } : { type, data };
}
