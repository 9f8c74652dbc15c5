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

/** A machine, as placement sees it. */
export interface Place {
  name: string;
  labels: readonly string[];
  /** The threads that it lends, or its cores if it has not said. */
  capacity: number;
  /** How many agents it has. */
  load: number;
}

/** Whether an agent whose `machine` option is `wanted` may run there. */
export function fitsMachine({ name, labels, capacity }: Omit<Place, 'load'>, wanted: string | undefined): boolean {
  return capacity > 0 && (wanted === undefined || wanted === name || labels.includes(wanted));
}

const burdenWithOneMore = ({ load, capacity }: Place): number => (load + 1) / capacity;

/** The machine that would have the fewest agents for its capacity with one more. Of equals, the first. */
export function chooseMachine<Machine extends Place>(machines: readonly Machine[]): Machine | undefined {
  let lightest: Machine | undefined;
  for (const each of machines) if (!lightest || burdenWithOneMore(each) < burdenWithOneMore(lightest)) lightest = each;
  return lightest;
}

/**
 * The agents that should move to `to`, from those that may, by the machine that each is on. They come from whichever
 * is the most loaded, for as long as `to` stays below that. So no move is ever undone by the next.
 */
export function shareFor<Agent>(to: Place, movable: ReadonlyMap<Place, readonly Agent[]>): Agent[] {
  const givers = [...movable].map(([{ load, capacity }, agents]) => ({ load, capacity, agents: [...agents] }));
  const share: Agent[] = [];
  for (;;) {
    const [giver] = givers
      .filter(({ agents }) => agents.length > 0)
      .sort((one, other) => other.load / other.capacity - one.load / one.capacity);
    if (!giver || (to.load + share.length + 1) / to.capacity >= giver.load / giver.capacity) return share;
    giver.load--;
    share.push(giver.agents.pop() as Agent);
  }
}

/** The name itself if it is free, or else with a number. */
export function freeMachineName(name: string, taken: readonly string[]): string {
  let free = name;
  for (let suffix = 2; taken.includes(free); suffix++) free = `${name}-${suffix}`;
  return free;
}
