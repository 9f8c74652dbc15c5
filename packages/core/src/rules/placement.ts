/** The shared thread on which to put one more agent, or `undefined` if a new one should start. */
export function chooseThread<Thread extends { load: number }>(
  threads: readonly Thread[],
  max: number,
): Thread | undefined {
  let lightest: Thread | undefined;
  for (const thread of threads) if (!lightest || thread.load < lightest.load) lightest = thread;
  return lightest?.load === 0 || threads.length >= max ? lightest : undefined;
}

const MAX_SUSPECT_THREADS = 8;

/**
 * Spreads the agents of a lost thread over new ones, so that the next loss points at fewer of them. A few get a
 * thread each; a crowd is narrowed down over several rounds, and does not start hundreds of threads at once.
 */
export function splitSuspects<Agent>(suspects: readonly Agent[]): Agent[][] {
  const count = Math.min(suspects.length, MAX_SUSPECT_THREADS);
  return Array.from({ length: count }, (_, group) => suspects.filter((_, index) => index % count === group));
}
