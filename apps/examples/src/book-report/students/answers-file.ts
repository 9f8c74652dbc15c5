import { open } from 'node:fs/promises';
import { InputError } from '../../program/input-error.js';
import { causeOf, readText } from '../../program/text-file.js';
import { MAX_ANSWER_LENGTH } from '../events.js';
import { type Answers, splitAnswers } from './split-answers.js';

/** No character is smaller than a byte, so every answer in a file of this size fits in an event. */
const MAX_BYTES = MAX_ANSWER_LENGTH;

export async function readAnswersFile(path: string): Promise<Answers> {
  try {
    return splitAnswers(await readText(await open(path), MAX_BYTES));
  } catch (error) {
    const why = error instanceof InputError ? `. ${error.message}` : `: ${causeOf(error)}.`;
    throw new InputError(`Cannot use ${path}${why}`, { cause: error });
  }
}
