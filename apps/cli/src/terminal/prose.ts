import { escapeProse } from './escape.js';

/** The first half of a CRLF, or of a character, whose second half may come with the next piece. */
const UNFINISHED = /[\r\ud800-\udbff]$/;

/** Writes text that arrives in pieces, with its line ends and tabs but no other control. */
export class Prose {
  #held = '';
  #midLine = false;

  write(piece: string): void {
    const text = this.#held + piece;
    this.#held = UNFINISHED.exec(text)?.[0] ?? '';
    this.#put(text.slice(0, text.length - this.#held.length));
  }

  endLine(): void {
    this.#put(this.#held);
    this.#held = '';
    if (this.#midLine) this.#put('\n');
  }

  #put(text: string): void {
    if (text === '') return;
    process.stdout.write(escapeProse(text));
    this.#midLine = !text.endsWith('\n');
  }
}

export function printProse(text: string): void {
  const prose = new Prose();
  prose.write(text);
  prose.endLine();
}
