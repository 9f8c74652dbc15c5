import { createInterface } from 'node:readline';
import type { Screen } from '../../program/screen.js';
import { MAX_ANSWER_LENGTH } from '../events.js';
import type { Student } from './student.js';

/** Takes each line of standard input as the answer to the question of the moment. */
export function liveStudent(screen: Screen, interrupt: () => void): Student {
  const terminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  const reader = createInterface({ input: process.stdin, output: terminal ? process.stdout : undefined, prompt: '' });
  const lines: string[] = [];
  let closed = false;
  let wake = (): void => {};

  if (terminal) screen.attach(reader);
  reader.on('SIGINT', interrupt);
  reader.on('line', (line) => {
    if (line.length > MAX_ANSWER_LENGTH) screen.note(`An answer over ${MAX_ANSWER_LENGTH} characters was left out.`);
    else if (line.trim() !== '') lines.push(line.trim());
    // A pipe can hold far more than a lesson has room for.
    if (!terminal && lines.length > 0) reader.pause();
    wake();
  });
  reader.on('close', () => {
    closed = true;
    wake();
  });

  return {
    async respond(_question, signal) {
      signal.onabort = () => wake();
      while (lines.length === 0 && !closed && !signal.aborted) {
        reader.resume();
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      const text = signal.aborted ? undefined : lines.shift();
      return text === undefined ? { kind: 'leave' } : { kind: 'answer', text };
    },
    finish() {
      const halfTyped = terminal ? reader.line.trim() : '';
      reader.close();
      process.stdin.destroy();
      return halfTyped === '' ? lines : [...lines, halfTyped];
    },
  };
}
