import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { MAX_ANSWER_LENGTH } from '../events.js';
import { InputError } from './input-error.js';
import { type Answers, splitAnswers } from './split-answers.js';

/** No character is smaller than a byte, so every answer in a file of this size fits in an event. */
const MAX_BYTES = MAX_ANSWER_LENGTH;
const SAVE_AS_TEXT = 'Save it as plain text in UTF-8.';

const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file.',
  ENOTDIR: 'There is no such file.',
  EISDIR: 'It is a directory. Give the path of a text file.',
  EACCES: 'You do not have permission to read it.',
  ERR_ENCODING_INVALID_ENCODED_DATA: `It is not UTF-8 text. ${SAVE_AS_TEXT}`,
};

async function readText(path: string): Promise<string> {
  // A pipe has no size to check beforehand, so this reads one byte past the limit and stops.
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES }));
  if (bytes.length > MAX_BYTES) throw new InputError(`It is larger than the limit of ${MAX_BYTES / 1024} KiB.`);
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  if (text.includes('\0')) throw new InputError(`It holds binary data. ${SAVE_AS_TEXT}`);
  if (text.startsWith('{\\rtf')) throw new InputError(`It is rich text (RTF). ${SAVE_AS_TEXT}`);
  return text;
}

export async function readAnswersFile(path: string): Promise<Answers> {
  try {
    return splitAnswers(await readText(path));
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const known = 'code' in error ? CAUSES[String(error.code)] : undefined;
    throw new InputError(`Cannot use ${path}. ${known ?? error.message}`, { cause: error });
  }
}
