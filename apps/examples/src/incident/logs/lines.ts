import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { LogFile } from '../rules/parts.js';

export interface Line {
  /** From 1, at the place where reading began. */
  number: number;
  /** The byte at which it begins. */
  offset: number;
  text: string;
}

const NEWLINE = 10;
const MAX_LINE_BYTES = 256 * 1024;
/** A byte order mark, and the zeros that truncating a file under its writer leaves. */
const PADDING = /^[\ufeff\0]+/;

function bytesOf({ path, gzip }: LogFile, start: number): AsyncIterable<Buffer> {
  const file = createReadStream(path, { start });
  // The pipeline's error also reaches whoever reads from its end.
  return gzip ? pipeline(file, createGunzip(), () => {}) : file;
}

/**
 * A file's lines in batches, numbered as `sed` and `grep -n` do. Unlike `readline` it tells their offsets, bounds
 * their length, and decodes only those that are wanted.
 */
export async function* linesOf(
  file: LogFile,
  start = 0,
  wanted: (number: number) => boolean = () => true,
): AsyncGenerator<Line[]> {
  let [number, offset, position] = [1, start, start];
  let carried = Buffer.alloc(0);
  const lineOf = (text: string): Line => ({ number, offset, text: text.replace(PADDING, '').trimEnd() });
  const withCarried = (more: Buffer) =>
    Buffer.concat([carried, more], Math.min(MAX_LINE_BYTES, carried.length + more.length));
  for await (const chunk of bytesOf(file, start)) {
    const batch: Line[] = [];
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, from)) {
      if (wanted(number)) {
        batch.push(
          lineOf(from > 0 ? chunk.toString('utf8', from, end) : withCarried(chunk.subarray(0, end)).toString()),
        );
      }
      from = end + 1;
      offset = position + from;
      number++;
    }
    if (from > 0) carried = Buffer.alloc(0);
    if (carried.length < MAX_LINE_BYTES) carried = withCarried(chunk.subarray(from));
    position += chunk.length;
    yield batch;
  }
  if (carried.length > 0 && wanted(number)) yield [lineOf(carried.toString())];
}
