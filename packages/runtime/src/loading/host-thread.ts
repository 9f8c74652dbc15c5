const HOST_THREAD = Symbol.for('troupe.hostThread');

export function markHostThread(): void {
  Object.assign(globalThis, { [HOST_THREAD]: true });
}

/** Whether this thread runs agents. `isMainThread` cannot tell, since a team may itself live in a worker. */
export function isHostThread(): boolean {
  return HOST_THREAD in globalThis;
}
