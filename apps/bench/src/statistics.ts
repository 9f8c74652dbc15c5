const ascending = (samples: readonly number[]): number[] => samples.toSorted((a, b) => a - b);

export function median(samples: readonly number[]): number {
  const sorted = ascending(samples);
  const middle = (sorted.length - 1) / 2;
  return (at(sorted, Math.floor(middle)) + at(sorted, Math.ceil(middle))) / 2;
}

/** By nearest rank, so the result is a value that was really measured. */
export function percentile(samples: readonly number[], percent: number): number {
  return at(ascending(samples), Math.ceil((samples.length * percent) / 100) - 1);
}

function at(sorted: readonly number[], index: number): number {
  const sample = sorted[index];
  if (sample === undefined) throw new Error('There are no samples.');
  return sample;
}
