import { Console } from 'node:console';
import { type Logger, pino } from 'pino';
import type { Vault } from './hub/roles/vault.js';
import type { LogTail } from './log-tail.js';
import type { LogOptions } from './team-options.js';

export interface Log {
  /** For the hub's own lines. */
  logger: Logger;
  /** For the finished lines that come from hosts. */
  write(line: string): void;
}

/** The one writer of a team's log. It lives with the hub, because a thread's own buffer dies with the thread. */
export function openLog(
  team: string,
  vault: Vault,
  tail: LogTail | undefined,
  { level = 'info', stream }: LogOptions = {},
): Log {
  // A console ignores the errors of its stream, which would otherwise end the process when the log's disk is full.
  const standardError = new Console(process.stderr);
  function write(given: string): void {
    const line = vault.redactor.json(given);
    tail?.add(line);
    if (stream) stream.write(line);
    else standardError.log('%s', line.trimEnd());
  }
  return { logger: pino({ level, base: { team } }, { write }), write };
}
