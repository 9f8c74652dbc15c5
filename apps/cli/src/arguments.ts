import { type Command, InvalidArgumentError } from 'commander';
import { EXIT, Failure } from './failure.js';

export function dirOf(command: Command): string {
  return command.optsWithGlobals<{ dir: string }>().dir;
}

/** An empty path is most often a variable that was not set, and would mean the current folder. */
export function parseDir(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give the path of a folder.');
  return text;
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
  return (text) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= min && value <= max) return value;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** `JSON.parse` reads `1e999` as Infinity, which would travel on as `null`. */
function refuseInfinity(_key: string, value: unknown): unknown {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new Failure(EXIT.usage, 'The data holds a number that is too large. Give it as a string.');
}

export function parseData(text: string): unknown {
  try {
    return JSON.parse(text, refuseInfinity);
  } catch (error) {
    if (error instanceof Failure) throw error;
    const hint = `Put single quotes around it, so that the shell leaves the double ones: '{"text": "hello"}'`;
    throw new Failure(EXIT.usage, `The data is not JSON: ${(error as Error).message}.`, hint);
  }
}
