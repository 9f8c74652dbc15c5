import { use, useState } from 'react';
import { errorOf, write } from './client.js';
import { VisitContext } from './connection.js';
import { pollNow } from './polling.js';

export function useWrite() {
  const offline = use(VisitContext) === undefined;
  const [{ busy, error }, set] = useState<{ busy?: true; error?: Error }>({});

  /** Resolves with whether the team did it. A second press while the first is under way does nothing. */
  async function post(route: string, body: object): Promise<boolean> {
    if (busy) return false;
    set({ busy: true });
    const failure = await write(route, body).then(() => undefined, errorOf);
    set({ error: failure });
    pollNow();
    return !failure;
  }

  return { post, offline, error };
}
