import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NatsConnection } from '@nats-io/transport-node';
import type { Network } from '@troupe/runtime/for-bridges';
import { flushBriefly } from '../connection.js';
import { fingerprint, troupeVersion } from './code.js';
import { NatsLine, SILENCE_MS } from './line.js';
import { type Call, hostSubjects, knockSchema, read } from './subjects.js';

const CALL_EVERY_MS = 1000;
/** How long the hosts that are waiting get to answer the first call. */
const ANSWER_MS = 250;

/** The hub's way to its hosts. `term` is that of its lease. */
export function hostNetwork(connection: NatsConnection, team: string, term: number): Network {
  const subjects = hostSubjects(team);
  const hub = randomUUID();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const isOpen = () => !closing.signal.aborted && !connection.isClosed() && !connection.isDraining();

  function call(): void {
    if (isOpen()) connection.publish(subjects.call, JSON.stringify({ hub, term } satisfies Call));
  }

  return {
    name: hostname(),
    version: troupeVersion(),
    fingerprint,
    async open(arrived) {
      if (!isOpen()) return;
      const asks = connection.subscribe(subjects.ask, { callback: (error) => void (error ?? call()) });
      const knocks = connection.subscribe(subjects.knock(hub), {
        callback(error, message) {
          const { line } = (!error && read(knockSchema, message)) || {};
          if (!line) return;
          const ends = { to: subjects.toHost(line), from: subjects.toHub(line), silenceMs: SILENCE_MS.hub };
          arrived(new NatsLine(connection, { ...ends, signal: closing.signal }));
        },
      });
      const calling = setInterval(call, CALL_EVERY_MS);
      closing.signal.addEventListener('abort', () => {
        clearInterval(calling);
        asks.unsubscribe();
        knocks.unsubscribe();
      });
      call();
      await flushBriefly(connection);
      await sleep(ANSWER_MS);
      // If this thread was busy meanwhile, the answers have yet to be read.
      await flushBriefly(connection);
    },
    async close() {
      closing.abort('the team has closed');
      await flushBriefly(connection);
    },
  };
}
