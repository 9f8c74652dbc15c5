import { wrapAnsi } from 'fast-wrap-ansi';

/** Control characters start escape sequences, and the bidirectional ones reorder what is around them. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}]/gu;

export function printable(text: string): string {
  return text.replace(/\s+/g, ' ').replace(UNPRINTABLE, '\ufffd');
}

/** Makes text printable, and breaks it into lines no wider than `width`. */
export function wrap(text: string, width: number): string[] {
  return wrapAnsi(printable(text).trim(), width, { hard: true }).split('\n');
}

export function minutes(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

export function plural(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
