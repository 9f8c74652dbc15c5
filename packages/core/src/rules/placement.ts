/** The shared thread on which to put one more agent, or `undefined` if a new one should start. */
export function chooseThread<Thread extends { load: number }>(
  threads: readonly Thread[],
  max: number,
): Thread | undefined {
  let lightest: Thread | undefined;
  for (const thread of threads) if (!lightest || thread.load < lightest.load) lightest = thread;
  return lightest?.load === 0 || threads.length >= max ? lightest : undefined;
}

/** More agents of one definition than this are a crowd. */
const FEW_COPIES = 32;

/**
 * How many threads the agents of one definition are spread over, unless the user has set `threads`. Each thread parses
 * every batch and compiles their code for itself, and past one for each core a crowd gains no speed for that.
 */
export function threadsForCopies(copies: number, cores: number): number {
  return copies > FEW_COPIES ? Math.max(2, cores) : Number.POSITIVE_INFINITY;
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
