// The rule by which a soak passes.

export interface Sample {
  seconds: number;
  /** How many agents have come and gone so far. */
  agents: number;
  /** After a full collection: the heaps of all threads, with their buffers. */
  heap: number;
  rss: number;
  handles: number;
  threads: number;
  disk: number;
}

const MIB = 1024 ** 2;

/** How far each measure may rise. */
export const ALLOWED = { heap: 2 * MIB, rss: 32 * MIB, handles: 0, threads: 0, disk: MIB / 2 };

export type Measure = keyof typeof ALLOWED;

export interface Trend {
  measure: Measure;
  early: number;
  late: number;
  flat: boolean;
}

/** Fewer would let one odd sample decide. */
const MIN_SAMPLES = 3;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] as number;

/** The first third of the samples is the warm-up. Of the rest, the last third is compared with the first, by medians. */
export function trendsOf(samples: readonly Sample[]): Trend[] {
  const steady = samples.slice(Math.floor(samples.length / 3));
  const count = Math.floor(steady.length / 3);
  if (count < MIN_SAMPLES) throw new Error(`${samples.length} samples are too few to tell. Soak for longer.`);
  return (Object.keys(ALLOWED) as Measure[]).map((measure) => {
    const values = steady.map((sample) => sample[measure]);
    const [early, late] = [median(values.slice(0, count)), median(values.slice(-count))];
    return { measure, early, late, flat: late - early <= ALLOWED[measure] };
  });
}
