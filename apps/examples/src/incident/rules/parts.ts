import type { Calendar } from './timestamp.js';

export interface LogFile {
  path: string;
  /** The path as the user gave it, which is how it is cited. */
  name: string;
  bytes: number;
  gzip: boolean;
  calendar: Calendar;
}

/** One analyst's share: the lines that begin from byte `start`, and before `end`. */
export interface Part {
  file: LogFile;
  start: number;
  /** Absent for a compressed file, which can only be read whole. */
  end?: number;
}

const MIN_BYTES = 64 * 1024;
const MAX_BYTES = 16 * 1024 * 1024;

/** About two parts for each analyst, so that one who finishes early finds more to do. */
export function partsOf(files: readonly LogFile[], analysts: number): Part[] {
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  const size = Math.min(MAX_BYTES, Math.max(MIN_BYTES, Math.ceil(total / (2 * analysts))));
  return files.flatMap((file) => {
    if (file.gzip) return [{ file, start: 0 }];
    const starts = Array.from({ length: Math.ceil(file.bytes / size) }, (_, index) => index * size);
    return starts.map((start) => ({ file, start, end: Math.min(file.bytes, start + size) }));
  });
}

/** Rotated files, such as app.log.2.gz and app.log, are one log. */
export const logOf = (name: string): string => name.replace(/\.gz$|\.\d{1,3}(?=\.|$)|[-._]\d{4}-?\d\d-?\d\d/g, '');
