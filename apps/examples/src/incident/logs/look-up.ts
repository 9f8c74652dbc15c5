import { continued, type Entry, entryOf } from '../rules/entry.js';
import type { LogFile } from '../rules/parts.js';
import { placeOf } from '../rules/review.js';
import { linesOf } from './lines.js';

type Place = Parameters<typeof placeOf>[0];

async function readInto(found: Map<string, Entry>, file: LogFile, numbers: Set<number>): Promise<void> {
  const last = Math.max(...numbers);
  let open: { place: string; entry: Entry } | undefined;
  // A batch is cut before any of it is read here, so all of the one after a wanted line is wanted too.
  let following = false;
  const wanted = (number: number): boolean => {
    following ||= numbers.has(number);
    return following;
  };
  for await (const batch of linesOf(file, 0, wanted)) {
    for (const { number, text } of batch) {
      if (!open && !numbers.has(number)) continue;
      const entry = entryOf(text, file.calendar);
      if (entry) open = numbers.has(number) ? { place: placeOf({ file: file.name, line: number }), entry } : undefined;
      else if (open) open.entry = continued(open.entry, text);
      if (open) found.set(open.place, open.entry);
      else if (number >= last) return;
    }
    following = open !== undefined;
  }
}

/**
 * The entries that begin at these places, by `file:line`. It counts lines from the top, so it trusts nobody's
 * numbering, and it opens no file but those under investigation.
 */
export async function lookUp(files: readonly LogFile[], places: readonly Place[]): Promise<Map<string, Entry>> {
  const found = new Map<string, Entry>();
  for (const file of files) {
    const numbers = new Set(places.filter((place) => place.file === file.name).map(({ line }) => line));
    if (numbers.size === 0) continue;
    // What can no longer be read is not found, and so supports nothing.
    await readInto(found, file, numbers).catch((error: NodeJS.ErrnoException) => {
      if (!error.code) throw error;
    });
  }
  return found;
}
