// When a lease has run out. Only the watcher's own stopwatch is read, so no two clocks have to agree.

/** With the opening of the journal and the agents' starts, a takeover fits in ten seconds. */
export const LEASE_MS = 5000;
/** Over a longer gap between two looks the server may have been away, and the holder unable to renew. */
const GAP_MS = 1500;

export interface Vigil {
  revision: number;
  /** Since when it has been seen at that revision, with no gap. */
  since: number;
  looked: number;
  /** Whether it has been seen to change. */
  renewed: boolean;
  lapsed: boolean;
}

/** What is known after one more look at the lease. */
export function watched(before: Vigil | undefined, revision: number, now: number): Vigil {
  const changed = before !== undefined && before.revision !== revision;
  const since = before && !changed && now - before.looked <= GAP_MS ? before.since : now;
  return { revision, since, looked: now, renewed: changed, lapsed: now - since >= LEASE_MS };
}
