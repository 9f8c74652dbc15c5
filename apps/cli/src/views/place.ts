import { fileURLToPath } from 'node:url';
import { dim, type Line } from '../terminal/line.js';
import { shorten } from '../terminal/table.js';

const OWN_FOLDER = fileURLToPath(new URL('.', import.meta.url));

/** A line of a stack, or the line above it in which Node places a syntax error. */
const PLACE = /^(?:\s+at (?:.*? \(|async )?)?((?:file:\/\/|\/|[A-Z]:\\).*?)(:\d+(?::\d+)?)\)?$/gm;

/** A stack may come from another kind of machine, or be any text that an agent has logged. */
function pathOf(file: string): string {
  try {
    return fileURLToPath(file);
  } catch {
    return file;
  }
}

/** The first place in a stack that is in the user's own code. */
export function placeIn(stack: unknown): string | undefined {
  if (typeof stack !== 'string') return undefined;
  return [...stack.matchAll(PLACE)]
    .map(([, file = '', line]) => `${pathOf(file)}${line}`)
    .find((place) => !place.startsWith(OWN_FOLDER) && !/[\\/]node_modules[\\/]/.test(place));
}

/** Where the user's code threw an error, or the deepest of its causes. */
export function placeOf(error: unknown): string | undefined {
  if (typeof error !== 'object' || error === null) return undefined;
  const { stack, cause }: Partial<Error> = error;
  return placeOf(cause) ?? placeIn(stack);
}

/** A line for under an error's message, which is not wrapped, so that a terminal can make a link of it. */
export function placeLine(error: unknown): Line[] {
  const place = placeOf(error);
  return place ? [dim(`  at ${shorten(place, 500)}`)] : [];
}
