import { continued, type Entry, entryOf } from '../rules/entry.js';
import type { Part } from '../rules/parts.js';
import type { Scan } from '../rules/survey.js';
import { Counter, type Tally } from '../rules/tally.js';
import { linesOf } from './lines.js';

/** Counts the entries that begin in a part. It reads past the part's end to finish the last one's stack trace. */
export async function scan({ file, start, end = Number.POSITIVE_INFINITY }: Part): Promise<Scan> {
  const tallies: Tally[] = [];
  let counter = new Counter();
  let lines = 0;
  let open: { entry: Entry; line: number } | undefined;

  function close(): void {
    if (open) counter.add(open.entry, open.line);
    if (!counter.full) return;
    tallies.push(counter.tally());
    counter = new Counter();
  }

  async function read(): Promise<void> {
    // Begun a byte early, the first line is always the rest of one that belongs to the part before.
    for await (const batch of linesOf(file, Math.max(0, start - 1))) {
      for (const { offset, text } of batch) {
        if (offset < start) continue;
        const entry = entryOf(text, file.calendar);
        if (offset < end) lines++;
        else if (entry || !open) return;
        if (entry) {
          close();
          open = { entry, line: lines };
        } else if (open) open.entry = continued(open.entry, text);
      }
    }
  }

  const problem = await read().catch((error: NodeJS.ErrnoException) => {
    if (!error.code) throw error;
    return error.message;
  });
  close();
  return { file: file.name, lines, tallies: [...tallies, counter.tally()], ...(problem && { problem }) };
}
