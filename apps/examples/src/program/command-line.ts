// What every example does with its command line, with Ctrl-C, and with a fault in what it was given.
import { resolve } from 'node:path';
import { Command } from 'commander';
import { TroupeError } from 'troupe';
import { InputError } from './input-error.js';
import { printable } from './text.js';

const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };

/** Aborted when the program should wind up. */
export const stop = new AbortController();

export function interrupt(signal: keyof typeof EXIT_CODES = 'SIGINT'): void {
  process.exitCode = EXIT_CODES[signal];
  stop.abort();
}

/** From now on, Ctrl-C and SIGTERM abort `stop` in place of ending the process. */
export function catchSignals(): void {
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
}

/** npm runs a script from the package's root, and leaves the user's own folder in INIT_CWD. */
export const userFolder = process.env.INIT_CWD ?? '.';

export const userPath = (path: string): string => resolve(userFolder, path);

/** `without` says what the program does if `--model` is left out. */
export function checkModel(model: string | undefined, without: string): void {
  if (model === undefined) return;
  if (!/^\S+$/.test(model)) throw new InputError('--model takes the name of a model, such as claude-haiku-5-5.');
  if (process.env.ANTHROPIC_API_KEY?.trim()) return;
  throw new InputError(`--model needs a key. Set ANTHROPIC_API_KEY, or leave out --model to ${without}.`);
}

export const commandFor = (script: string): Command =>
  new Command(script).configureOutput({ outputError: (message) => console.error(printable(message)) });

/** Runs a program. A fault that the user can mend ends it with one line, and a fault of its own with a stack. */
export async function run(main: () => Promise<unknown>): Promise<void> {
  try {
    await main();
  } catch (error) {
    // An interruption closes the team under whatever was waiting for it.
    if (stop.signal.aborted) return;
    if (!(error instanceof InputError || error instanceof TroupeError)) throw error;
    console.error(printable(error.message));
    process.exitCode = 1;
  }
}
