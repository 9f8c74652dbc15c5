import { type Command, Option } from 'commander';
import { EXIT, Failure } from '../failure.js';
import { readJson, readPlain } from '../input.js';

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
