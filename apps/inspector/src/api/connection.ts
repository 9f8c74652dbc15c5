import type { Reads } from '@troupe/troupe/control-api';
import { createContext, useState } from 'react';
import { Refusal, read } from './client.js';
import { usePolling } from './polling.js';

export interface Connection {
  status: 'connecting' | 'live' | 'no-team' | 'unreachable' | 'refused';
  /** The last that was heard. */
  team?: Reads['/v1/team'];
  eventsPerSecond?: number;
  /** Counts the times that it has become live. What is kept from an earlier one may be of another journal. */
  visit: number;
}

export const NOT_YET: Connection = { status: 'connecting', visit: 0 };

export const ConnectionContext = createContext(NOT_YET);

/** The `visit` while the team answers, and otherwise `undefined`. Apart from the rest, since it seldom changes. */
export const VisitContext = createContext<number | undefined>(undefined);

function heard(before: Connection, team: Reads['/v1/team']): Connection {
  const last = before.team;
  if (before.status !== 'live' || !last || team.head < last.head) {
    return { status: 'live', team, visit: before.visit + 1 };
  }
  return { ...before, team, eventsPerSecond: (1000 * (team.head - last.head)) / Math.max(1, team.time - last.time) };
}

function statusAfter(error: unknown): Connection['status'] {
  if (!(error instanceof Refusal)) return 'unreachable';
  return error.status === 401 || error.status === 403 ? 'refused' : 'no-team';
}

export function useConnection(): Connection {
  const [connection, set] = useState(NOT_YET);
  usePolling('team', 1000, async (signal) => {
    try {
      const team = await read('/v1/team', {}, signal);
      set((before) => heard(before, team));
    } catch (error) {
      if (!signal.aborted) set(({ team, visit }) => ({ status: statusAfter(error), team, visit }));
    }
  });
  return connection;
}
