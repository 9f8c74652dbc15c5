import { clearScreenDown, cursorTo, type Interface, moveCursor } from 'node:readline';
import { styleText } from 'node:util';
import { wrap } from './text.js';

export type Style = Parameters<typeof styleText>[0];

const { stdout } = process;

/** Standard output, with the line that the user is typing kept below whatever is printed. */
export class Screen {
  readonly #colour = stdout.isTTY && stdout.hasColors();
  #reader: Interface | undefined;

  get width(): number {
    return Math.max(50, Math.min(100, stdout.columns || 100));
  }

  paint(style: Style | undefined, text: string): string {
    return style && this.#colour ? styleText(style, text) : text;
  }

  print(...lines: string[]): void {
    this.#erasePrompt();
    stdout.write(lines.map((line) => `${line}\n`).join(''));
    this.#reader?.prompt(true);
  }

  note(text: string, style?: Style): void {
    this.print(...wrap(text, this.width).map((line) => this.paint(style, line)));
  }

  attach(reader: Interface): void {
    this.#reader = reader;
    reader.on('line', () => reader.prompt());
    reader.on('close', () => {
      this.#erasePrompt();
      this.#reader = undefined;
    });
  }

  setPrompt(prompt: string): void {
    this.#erasePrompt();
    this.#reader?.setPrompt(prompt);
    this.#reader?.prompt(true);
  }

  #erasePrompt(): void {
    if (!this.#reader) return;
    moveCursor(stdout, 0, -this.#reader.getCursorPos().rows);
    cursorTo(stdout, 0);
    clearScreenDown(stdout);
    // readline redraws by going up `prevRows` rows, which would now erase the timeline.
    Object.assign(this.#reader, { prevRows: 0 });
  }
}
