import type { FileHandle } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { stripVTControlCharacters } from 'node:util';

const KIB = 1024;
const MIB = 1024 * KIB;

const CAUSES: Record<string, string> = {
  ENOENT: 'not found',
  ENOTDIR: 'not a folder',
  EISDIR: 'a folder, and not a file',
  EACCES: 'no permission to read it',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'not UTF-8 text; save it as that',
};

/** Why a file or a folder could not be read, as words to follow its name. */
export function causeOf(error: unknown): string {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return CAUSES[code] ?? message;
}

/** The text of a file that a person wrote, without the colour codes that a copy from a terminal brings. It closes the file. */
export async function readText(file: FileHandle, maxBytes: number): Promise<string> {
  // A pipe has no size to check beforehand, so this reads one byte past the limit and stops.
  const bytes = await buffer(file.createReadStream({ end: maxBytes }));
  if (bytes.length > maxBytes) {
    throw new Error(`larger than ${maxBytes < MIB ? `${maxBytes / KIB} KiB` : `${maxBytes / MIB} MiB`}`);
  }
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  if (text.includes('\0')) throw new Error('not UTF-8 text, but binary data');
  if (text.startsWith('{\\rtf')) throw new Error('rich text; save it as plain text');
  return stripVTControlCharacters(text).normalize();
}
