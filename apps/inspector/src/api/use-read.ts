import type { Reads } from '@troupe/troupe/control-api';
import { use, useState } from 'react';
import { errorOf, type Query, read } from './client.js';
import { VisitContext } from './connection.js';
import { usePolling } from './polling.js';

/** With neither, it is loading. With both, the data is the last that could be had. */
export interface Answer<Data> {
  data?: Data;
  error?: Error;
}

/** Keeps the latest result of `step`, which is given the one before unless the team has been away since. */
export function useFold<Data>(
  key: string,
  { everyMs, paused = false }: { everyMs: number; paused?: boolean },
  step: (before: Data | undefined, signal: AbortSignal) => Promise<Data>,
): Answer<Data> {
  const visit = use(VisitContext);
  const [held, hold] = useState<Answer<Data> & { key: string; visit?: number }>();
  const current = held?.key === key ? held : undefined;
  usePolling(visit === undefined || paused ? undefined : `${visit} ${key}`, everyMs, async (signal) => {
    try {
      const data = await step(current?.visit === visit ? current?.data : undefined, signal);
      if (!signal.aborted && (data !== current?.data || current.error)) hold({ key, visit, data });
    } catch (error) {
      if (!signal.aborted) hold({ ...current, key, error: errorOf(error) });
    }
  });
  return current ?? {};
}

export function useRead<Route extends keyof Reads>(route: Route, query: Query = {}, everyMs = 1000) {
  return useFold<Reads[Route]>(JSON.stringify([route, query]), { everyMs }, (_, signal) => read(route, query, signal));
}

/** For what changes only when the team restarts, or with `edition`. */
export function useReadOnce<Route extends keyof Reads>(route: Route, query: Query, edition = 0) {
  const { data, error } = useFold<{ edition: number; answer: Reads[Route] }>(
    JSON.stringify([route, query]),
    { everyMs: 2000 },
    async (before, signal) =>
      before?.edition === edition ? before : { edition, answer: await read(route, query, signal) },
  );
  return { data: data?.answer, error };
}
