import { constants, type Dirent } from 'node:fs';
import { open, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../program/input-error.js';
import { causeOf, readText } from '../../program/text-file.js';
import { MARK } from '../rules/markdown.js';
import { type Passage, passagesOf } from '../rules/passages.js';

/** All that the agents can know of the folder. Their tools look things up in it, and take no path to the disk. */
export interface Library {
  documents: string[];
  passages: Passage[];
  skipped: { name: string; why: string }[];
}

const MIB = 1024 ** 2;
const MAX_FILE_BYTES = MIB;
const MAX_TOTAL_BYTES = 8 * MIB;
const MAX_ENTRIES = 10_000;
const TEXT = /\.(?:txt|text|md|markdown)$/i;

function whyNot(entry: Dirent): string | undefined {
  if (entry.name.startsWith('.')) return 'hidden';
  if (entry.isSymbolicLink()) return 'a link, which could lead out of the folder';
  if (entry.isDirectory()) return entry.name === 'node_modules' ? 'installed packages' : undefined;
  return entry.isFile() && TEXT.test(entry.name) ? undefined : 'not a text or Markdown file';
}

async function readDocument(path: string): Promise<string> {
  // The entry may have been replaced by a link since it was listed.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW);
  const text = await readText(file, MAX_FILE_BYTES);
  if (text.startsWith(MARK)) throw new Error('an article by this team');
  return text;
}

/** Reads the text and Markdown files in a folder and below it, and says why it passed over each of the rest. */
export async function readLibrary(folder: string): Promise<Library> {
  const library: Library = { documents: [], passages: [], skipped: [] };
  let [bytes, entries] = [0, 0];

  async function add(name: string): Promise<void> {
    const text = await readDocument(join(folder, name));
    const passages = passagesOf(name, text);
    if (passages.length === 0) throw new Error('no prose in it');
    bytes += Buffer.byteLength(text);
    if (bytes > MAX_TOTAL_BYTES) throw new InputError(`more than ${MAX_TOTAL_BYTES / MIB} MiB of text; choose less`);
    library.documents.push(name);
    for (const passage of passages) library.passages.push(passage);
  }

  async function walk(prefix: string): Promise<void> {
    const listing = await readdir(join(folder, prefix), { withFileTypes: true });
    entries += listing.length;
    if (entries > MAX_ENTRIES) throw new InputError(`more than ${MAX_ENTRIES} files and folders; choose fewer`);
    for (const entry of listing.sort((one, other) => (one.name < other.name ? -1 : 1))) {
      const name = prefix + entry.name;
      try {
        const why = whyNot(entry);
        if (why) library.skipped.push({ name, why });
        else await (entry.isDirectory() ? walk(`${name}/`) : add(name));
      } catch (error) {
        if (error instanceof InputError) throw error;
        library.skipped.push({ name, why: causeOf(error) });
      }
    }
  }

  try {
    await walk('');
  } catch (error) {
    throw new InputError(`Cannot use ${folder}: ${causeOf(error)}.`, { cause: error });
  }
  return library;
}
