import { type Entry, textOf } from './entry.js';
import type { Level } from './level.js';
import { patternOf } from './pattern.js';

export const SLOT_MS = 10_000;

/** These keep a tally well below the size of an event. */
const MAX_PATTERNS = 1000;
const MAX_CELLS = 20_000;

/** The entries of one pattern in one slot: the time and line of the earliest, and how many there are. */
type Cell = [time: number, line: number, count: number];

/** What an analyst counted in a stretch of a log. Lines count from the start of the analyst's part. */
export interface Tally {
  entries: number;
  lacks: Entry['lacks'][];
  /** The slots in which anything at all was logged. */
  slots: number[];
  patterns: { level: Level; pattern: string; cells: Cell[] }[];
}

export class Counter {
  readonly #lacks = new Set<Entry['lacks']>();
  readonly #slots = new Set<number>();
  readonly #patterns = new Map<string, { level: Level; pattern: string; cells: Map<number, Cell> }>();
  #entries = 0;
  #cells = 0;

  get full(): boolean {
    return this.#patterns.size >= MAX_PATTERNS || this.#cells + this.#slots.size >= MAX_CELLS;
  }

  add(entry: Entry, line: number): void {
    const { time, level } = entry;
    const slot = Math.floor(time / SLOT_MS);
    this.#entries++;
    this.#lacks.add(entry.lacks);
    this.#slots.add(slot);
    if (level === 'info') return;
    const pattern = patternOf(textOf(entry));
    const known = this.#patterns.get(level + pattern) ?? { level, pattern, cells: new Map<number, Cell>() };
    this.#patterns.set(level + pattern, known);
    const cell = known.cells.get(slot);
    if (!cell) this.#cells++;
    const count = (cell?.[2] ?? 0) + 1;
    known.cells.set(slot, cell && cell[0] <= time ? [cell[0], cell[1], count] : [time, line, count]);
  }

  tally(): Tally {
    const patterns = [...this.#patterns.values()].map((each) => ({ ...each, cells: [...each.cells.values()] }));
    return { entries: this.#entries, lacks: [...this.#lacks], slots: [...this.#slots], patterns };
  }
}
