// Everything that the commands print goes through here, and so is escaped.
import { EXIT } from '../failure.js';
import { escapeJson, escapeLine } from './escape.js';

/** Time for the control API's last answers, such as the one to `troupe down`, to leave. */
const LINGER_MS = 1000;

export function print(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${escapeLine(line)}\n`).join(''));
}

export function printJson(value: unknown, indent?: number): void {
  process.stdout.write(`${escapeJson(JSON.stringify(value, null, indent))}\n`);
}

export function complain(message: string, hint?: string): void {
  process.stderr.write(`troupe: ${escapeLine(message)}\n${hint ? `  ${escapeLine(hint)}\n` : ''}`);
}

export function writeLog(line: string): void {
  process.stderr.write(escapeJson(line));
}

/** A reader that has seen enough is no error, and no reason for a team to end. Output lost in another way is one. */
export function ignoreClosedPipes(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    complain(`Could not write the output: ${error.message}`);
    process.exitCode = EXIT.failed;
  });
}

/** Lets the process end by itself. If a user's module holds it open, ends it once all output has been taken. */
export function exitSoon(code: number): void {
  process.exitCode ||= code;
  const flush = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write('', resolve));
  setTimeout(async () => {
    await Promise.all([flush(process.stdout), flush(process.stderr)]);
    process.exit();
  }, LINGER_MS).unref();
}
