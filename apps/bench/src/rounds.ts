export const ROUNDS = 3;

/** One of the things that a scenario compares. Each `run` is one trial, in a fresh process. */
export class Side<Sample> {
  readonly label: string;
  readonly run: () => Promise<Sample>;
  readonly samples: Sample[] = [];

  constructor(label: string, run: () => Promise<Sample>) {
    this.label = label;
    this.run = run;
  }
}

/** Every second round runs backwards, so that a machine that heats up or gets busier favours no side. */
export async function alternate<Sample>(rounds: number, sides: readonly Side<Sample>[]): Promise<void> {
  for (let round = 1; round <= rounds; round++) {
    for (const side of round % 2 === 1 ? sides : sides.toReversed()) {
      side.samples.push(await withProgress(`round ${round} of ${rounds}: ${side.label}`, side.run));
    }
  }
}

export async function withProgress<Value>(text: string, work: () => Promise<Value>): Promise<Value> {
  if (!process.stderr.isTTY) return work();
  process.stderr.write(text);
  try {
    return await work();
  } finally {
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
  }
}
