import { Console } from 'node:console';
import { messageOf } from '@troupe/core';
import { type Logger, pino } from 'pino';
import type { LogTail } from './control/log-tail.js';
import type { Vault } from './hub/roles/vault.js';
import { isLogger, LOG_LEVELS, type LogOptions, type OwnLogger } from './team/team-options.js';
import { outsideAnyTrace } from './telemetry/contexts.js';

export interface Log {
  /** For the hub's own lines. */
  logger: Logger;
  /** For the finished lines that come from hosts. */
  write(line: string): void;
  /** Has the log follow the level of the user's own logger, and tell of each change. Returns how to stop. */
  follow(changed: (level: string) => void): () => void;
}

const LEVELS = LOG_LEVELS.filter((level) => level !== 'silent');
const numberOf = (level: string) => pino.levels.values[level] as number;

/** The user's logger may stand at a custom level, which the threads do not know. */
const levelOf = (own: OwnLogger): string => LEVELS.find((level) => own.isLevelEnabled(level)) ?? 'silent';

/** A logger's serializer takes an error's type from its class, and would call every one that is parsed an `Object`. */
function revive({ type, ...fields }: Record<string, unknown>): Error {
  const kind = Object.defineProperty(class extends Error {}, 'name', { value: String(type) });
  return Object.assign(new kind(), fields);
}

/** Logs a finished line anew, so that the logger's bindings, serializers, redaction and transports all apply. */
function forward(own: OwnLogger, line: string): void {
  const { level, time: _, msg, ...fields } = JSON.parse(line);
  if (typeof fields.err?.type === 'string' && typeof fields.err.stack === 'string') fields.err = revive(fields.err);
  own[LEVELS.findLast((name) => numberOf(name) <= level) ?? 'info'](fields, msg);
}

/** The one writer of a team's log. It lives with the hub, because a thread's own buffer dies with the thread. */
export function openLog(
  team: string,
  vault: Vault,
  tail: LogTail | undefined,
  options: LogOptions | OwnLogger = {},
): Log {
  const own = isLogger(options) ? options : undefined;
  const { level = 'info', stream } = isLogger(options) ? { level: levelOf(options), stream: undefined } : options;
  // A console ignores the errors of its stream, which would otherwise end the process when the log's disk is full.
  const standardError = new Console(process.stderr);
  function write(given: string): void {
    const line = vault.redactor.json(given);
    tail?.add(line);
    if (stream) stream.write(line);
    else if (!own) standardError.log('%s', line.trimEnd());
    else {
      try {
        forward(own, line);
      } catch (error) {
        // The line itself is left out, since the logger has not redacted it.
        standardError.log(
          '%s',
          `The logger of team "${team}" threw, and a line is lost: ${vault.redactor.text(messageOf(error))}`,
        );
      }
    }
  }
  const inlet = { write: (line: string) => outsideAnyTrace(() => write(line)) };
  // OpenTelemetry's pino instrumentation adds a stream to each new logger. These lines still have their secrets.
  const logger = Object.assign(pino({ level, base: { team } }, inlet), { [pino.symbols.streamSym]: inlet });
  function follow(changed: (level: string) => void): () => void {
    if (!own) return () => {};
    const update = () => {
      if (logger.level === levelOf(own)) return;
      logger.level = levelOf(own);
      changed(logger.level);
    };
    own.on('level-change', update);
    return () => void own.off('level-change', update);
  }
  return { logger, write, follow };
}
