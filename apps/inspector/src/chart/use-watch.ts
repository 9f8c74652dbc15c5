import type { WatchLine } from '@troupe/troupe/control-api';
import { use, useState } from 'react';
import { errorOf, follow } from '../api/client.js';
import { VisitContext } from '../api/connection.js';
import { usePolling } from '../api/polling.js';
import type { Answer } from '../api/use-read.js';

export interface Watched extends Omit<WatchLine, 'fired'> {
  /** How often each transition has fired while this page watched. */
  counts: ReadonlyMap<string, number>;
}

function after(before: Watched | undefined, { fired, ...now }: WatchLine): Watched {
  const counts = new Map(before?.counts);
  for (const { id, count } of fired) counts.set(id, (counts.get(id) ?? 0) + count);
  return { ...now, counts };
}

export function useWatch(name: string): Answer<Watched> {
  const visit = use(VisitContext);
  const [answer, set] = useState<Answer<Watched>>({});
  usePolling(visit === undefined ? undefined : `${visit} ${name}`, 1000, async (signal) => {
    try {
      await follow<WatchLine>('/v1/watch', { name }, signal, (line) =>
        set(({ data }) => ({ data: after(data, line) })),
      );
    } catch (error) {
      if (!signal.aborted) set(({ data }) => ({ data, error: errorOf(error) }));
    }
  });
  return answer;
}
