// What happened in a stretch of time, pattern by pattern, against what usually happens.
import { TIMES_USUAL } from './bursts.js';
import type { Level } from './level.js';
import { countOf, type Kind, type Sighting } from './survey.js';

export interface Signal {
  level: Level;
  pattern: string;
  count: number;
  /** How many a stretch of this length has outside the bursts. */
  usual: number;
  /** Whether the logs have it here for the first time. */
  isNew: boolean;
  /** Where it sets in. `quote` is the pattern until the line itself has been read. */
  first: { file: string; line: number; time: number; quote: string };
}

/** A pattern with its history. */
export interface Known extends Kind {
  usualPerMs: number;
  /** When it first appeared, unless it was there from the start. */
  newAt?: number;
}

const ERROR_WEIGHT = 10;
const MIN_REPEATS = 3;

export const weightOf = ({ level, count, usual }: Pick<Signal, 'level' | 'count' | 'usual'>): number =>
  Math.max(0, count - usual) * (level === 'error' ? ERROR_WEIGHT : level === 'warning' ? 1 : 0);

/** It goes on at much the same rate when nothing is wrong, so it explains nothing. */
export const isRoutine = ({ count, usual, isNew }: Signal): boolean =>
  !isNew && count <= TIMES_USUAL * usual + (usual >= 0.5 ? 2 : 0);

/** It may be where the trouble began. A stray warning is not enough. */
export const isSuspect = (signal: Signal): boolean =>
  !isRoutine(signal) && (signal.level !== 'warning' || signal.isNew || signal.count >= MIN_REPEATS);

/** Of a pattern that always trickles, the first line says nothing: it sets in where it swells. */
function onsetOf(sightings: Sighting[], usual: number): Sighting | undefined {
  const peak = sightings.reduce((most, { count }) => Math.max(most, count), 0);
  return sightings.find(({ count }) => usual < 0.5 || count >= Math.max(2, peak / 2)) ?? sightings[0];
}

/** The patterns from `from` and before `to`, the weightiest first. */
export function signalsOf(kinds: readonly Known[], from: number, to: number): Signal[] {
  const signals = kinds.flatMap(({ level, pattern, sightings, usualPerMs, newAt }) => {
    const inside = sightings.filter(({ time }) => time >= from && time < to);
    const usual = Math.round(usualPerMs * (to - from) * 100) / 100;
    const onset = onsetOf(inside, usual);
    if (!onset) return [];
    const first = { file: onset.file, line: onset.line, time: onset.time, quote: pattern };
    return { level, pattern, count: countOf(inside), usual, isNew: newAt !== undefined && newAt >= from, first };
  });
  return signals.sort((one, other) => weightOf(other) - weightOf(one) || one.first.time - other.first.time);
}
