import { createRequire } from 'node:module';
import { threadId } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { HostSettings, ToHub } from '../protocol.js';
import { currentOwner } from './owner.js';
import type { Scope } from './scope.js';

const SCOPE = Symbol('troupe.scope');
type Scoped = Logger & { [SCOPE]?: Scope };

/** Each line is posted as it is written, so none dies with the thread. pino is loaded only by a thread that logs. */
export function threadLog({ logLevel: level, team }: HostSettings, post: (message: ToHub) => void): Logger {
  const pino = createRequire(import.meta.url)('pino');
  const stream = {
    // This has pino set `lastLogger` before each line.
    [pino.symbols.needsMetadataGsym]: true,
    lastLogger: undefined as Scoped | undefined,
    write(line: string) {
      const { start = 0, work } = stream.lastLogger?.[SCOPE] ?? currentOwner() ?? {};
      post(work === undefined ? { kind: 'log', line } : { kind: 'log', line, by: [start, work] });
    },
  };
  return pino({ level, base: { team, thread: threadId } }, stream);
}

/** The logger of a traced invoke. Its code runs as the step that started it, but its lines belong to its own span. */
export const logOf = (invoke: Scope, log: Logger): Logger => Object.assign(log.child({}), { [SCOPE]: invoke });
