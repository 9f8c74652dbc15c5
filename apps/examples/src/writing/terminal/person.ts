import { createInterface, type Interface } from 'node:readline';
import type { Decision } from 'troupe';
import type { Screen } from '../../program/screen.js';
import { printHeading, printRow } from '../../program/table.js';
import { choiceOf } from '../rules/choice.js';

/** The person at the terminal. No answer is ever assumed: without one, the decision stays open. */
export class Author {
  readonly #screen: Screen;
  readonly #terminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  /** The answer of `--decide`, which is for the first decision only. */
  #given: string | undefined;
  #input: { reader: Interface; lines: AsyncIterator<string> } | undefined;

  constructor(screen: Screen, given: string | undefined) {
    this.#screen = screen;
    this.#given = given;
  }

  async decide({ question, options }: Decision): Promise<string | undefined> {
    const screen = this.#screen;
    const given = this.#given;
    this.#given = undefined;
    printHeading(screen, `Your decision: ${question}`);
    for (const [at, option] of options?.entries() ?? []) printRow(screen, `${at + 1}`, option);
    screen.print('');
    const wanted = options ? `a number from 1 to ${options.length}` : 'your answer';
    for (;;) {
      const answer = given ?? (await this.#read(`Give ${wanted}, or Ctrl-D to leave it open: `));
      if (answer === undefined) return undefined;
      const choice = choiceOf(answer, options);
      if (choice !== undefined) return choice;
      screen.note(`“${answer.slice(0, 80)}” is not ${wanted}.`, 'yellow');
      if (given !== undefined || !this.#terminal) return undefined;
    }
  }

  /** Whether `--decide` was given, and no decision came up for it. */
  get unheard(): boolean {
    return this.#given !== undefined;
  }

  close(): void {
    if (!this.#input) return;
    this.#input.reader.close();
    process.stdin.destroy();
  }

  async #read(prompt: string): Promise<string | undefined> {
    if (!this.#input) {
      // The terminal edits the line itself, so Ctrl-C stays a signal.
      const reader = createInterface({ input: process.stdin, terminal: false });
      this.#input = { reader, lines: reader[Symbol.asyncIterator]() };
    }
    process.stdout.write(prompt);
    const { done, value } = await this.#input.lines.next();
    if (done || !this.#terminal) this.#screen.print('');
    return done ? undefined : value;
  }
}
