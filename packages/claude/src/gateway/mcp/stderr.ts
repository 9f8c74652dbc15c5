import { stripVTControlCharacters } from 'node:util';
import { shorten } from './failures.js';
import type { Hide } from './secrets.js';

const MAX_HELD_CHARS = 65_536;
/** Enough for an uncaught error's message to be among them, above its stack. */
const LAST_LINES = 20;
const LAST_CHARS = 2000;
const WINDOW_MS = 60_000;
const LINES_A_WINDOW = 200;

/** Turns what a server writes to stderr into a bounded number of short lines with no secrets. */
export class Stderr {
  readonly #hide: Hide;
  readonly #log: (line: string) => void;
  #last: string[] = [];
  #partial = '';
  #window = { since: Number.NEGATIVE_INFINITY, lines: 0 };

  constructor(hide: Hide, log: (line: string) => void) {
    this.#hide = hide;
    this.#log = log;
  }

  /** The last lines, with one that is not yet ended, such as a prompt. */
  get tail(): string {
    return [...this.#last, this.#shown(this.#partial)].join('\n').trim().slice(-LAST_CHARS).toWellFormed();
  }

  write(chunk: string, now: number): void {
    const lines = (this.#partial + chunk).split('\n');
    this.#partial = (lines.pop() as string).slice(0, MAX_HELD_CHARS);
    for (const line of lines) this.#take(this.#shown(line), now);
  }

  #shown(line: string): string {
    // It may have been cut in the middle of a secret, which could then not be recognised.
    if (line.length >= MAX_HELD_CHARS) return '[a line too long to show]';
    return shorten(this.#hide(stripVTControlCharacters(line)).trimEnd());
  }

  #take(line: string, now: number): void {
    if (!line) return;
    this.#last = [...this.#last, line].slice(-LAST_LINES);
    if (now - this.#window.since >= WINDOW_MS) this.#window = { since: now, lines: 0 };
    const nth = ++this.#window.lines;
    if (nth <= LINES_A_WINDOW) this.#log(line);
    else if (nth === LINES_A_WINDOW + 1) this.#log(`[more than ${LINES_A_WINDOW} lines a minute are left out]`);
  }
}
