// Puts the analysts' tallies together, whatever the order of the lines and however the files were split.
import type { Entry } from './entry.js';
import type { Level } from './level.js';
import { logOf } from './parts.js';
import { commonNames } from './pattern.js';
import { SLOT_MS, type Tally } from './tally.js';

/** An analyst's result for one part. */
export interface Scan {
  file: string;
  lines: number;
  tallies: Tally[];
  /** Why the part could not be read to its end. */
  problem?: string;
}

export interface FileSummary {
  name: string;
  lines: number;
  entries: number;
  lacks: Entry['lacks'][];
  problem?: string;
}

/** Entries of one pattern that are close in time, with the place of the earliest. */
export interface Sighting {
  time: number;
  file: string;
  line: number;
  count: number;
}

/** A pattern, and its sightings in order of time. */
export interface Kind {
  level: Level;
  pattern: string;
  sightings: Sighting[];
}

export interface Survey {
  files: FileSummary[];
  kinds: Kind[];
  /** For each log, the times at which it wrote, in order. */
  activity: Map<string, number[]>;
}

export const countOf = (all: readonly { count: number }[]): number => all.reduce((sum, { count }) => sum + count, 0);

/** The scans of a file must come in the order of its parts, since each one's lines follow those of the last. */
export function surveyOf(scans: readonly Scan[]): Survey {
  const patterns = scans.flatMap(({ tallies }) => tallies.flatMap((tally) => tally.patterns));
  const names = commonNames(new Set(patterns.map(({ pattern }) => pattern)));
  const files = new Map<string, FileSummary>();
  const kinds = new Map<string, Kind>();
  const activity = new Map<string, number[]>();
  for (const { file, lines, tallies, problem } of scans) {
    const summary = files.get(file) ?? { name: file, lines: 0, entries: 0, lacks: [] };
    const times = activity.get(logOf(file)) ?? [];
    for (const tally of tallies) {
      summary.entries += tally.entries;
      summary.lacks = [...new Set([...summary.lacks, ...tally.lacks])];
      for (const slot of tally.slots) times.push(slot * SLOT_MS);
      for (const { level, pattern: own, cells } of tally.patterns) {
        const pattern = names.get(own) ?? own;
        const kind = kinds.get(level + pattern) ?? { level, pattern, sightings: [] };
        kinds.set(level + pattern, kind);
        for (const [time, line, count] of cells) kind.sightings.push({ time, file, line: summary.lines + line, count });
      }
    }
    files.set(file, { ...summary, lines: summary.lines + lines, ...(problem && { problem }) });
    if (times.length > 0) activity.set(logOf(file), times);
  }
  for (const { sightings } of kinds.values()) sightings.sort((one, other) => one.time - other.time);
  for (const times of activity.values()) times.sort((one, other) => one - other);
  return { files: [...files.values()], kinds: [...kinds.values()], activity };
}
