import { compareKinds, type Entry, firstWhere, weigh } from './entry.js';

/** Deletes the entries up to `through`, of one kind or of all that begin with it. */
export interface Cut {
  kind: string;
  prefix: boolean;
  through: number;
}

/** What has been deleted from the layers and pages below. */
export interface Deletions {
  has(kind: string, seq: number): boolean;
  /** All entries of this kind up to here are deleted. */
  through(kind: string): number;
}

const covers = (cut: Cut, kind: string) => (cut.prefix ? kind.startsWith(cut.kind) : kind === cut.kind);

/** What the commits since a checkpoint have added to a table, and what they have deleted of what it held before. */
export class Layer {
  readonly added = new Map<string, Entry[]>();
  readonly cuts: Cut[] = [];
  /** By kind and `seq`, with the order of their removal. */
  readonly removed = new Map<string, Map<number, number>>();
  bytes = 0;
  #removals = 0;

  add(entry: Entry): void {
    const [kind, seq] = entry;
    const entries = this.added.get(kind);
    this.bytes += weigh(entry);
    if (!entries) this.added.set(kind, [entry]);
    else if ((entries.at(-1) as Entry)[1] <= seq) entries.push(entry);
    else entries.splice(indexPast(entries, seq), 0, entry);
  }

  remove(kind: string, seq: number): void {
    this.#drop(kind, (each) => each >= seq, seq);
    const seqs = this.removed.get(kind) ?? new Map<number, number>();
    if (!seqs.has(seq)) this.removed.set(kind, seqs.set(seq, ++this.#removals));
  }

  cut(cut: Cut): void {
    for (const kind of this.added.keys()) if (covers(cut, kind)) this.#drop(kind, () => true, cut.through);
    this.cuts.push(cut);
  }

  /** As they are now: a read that waits for a page must not see half of a later commit. */
  deletions(): Deletions {
    const [cuts, removals] = [this.cuts.slice(), this.#removals];
    let known: { kind: string; through: number } | undefined;
    const through = (kind: string) => {
      if (known?.kind !== kind) {
        known = { kind, through: Number.NEGATIVE_INFINITY };
        for (const cut of cuts) if (cut.through > known.through && covers(cut, kind)) known.through = cut.through;
      }
      return known.through;
    };
    const has = (kind: string, seq: number) =>
      seq <= through(kind) || (this.removed.get(kind)?.get(seq) ?? Number.POSITIVE_INFINITY) <= removals;
    return { has, through };
  }

  sorted(): Entry[] {
    return [...this.added.keys()].sort(compareKinds).flatMap((kind) => this.added.get(kind) as Entry[]);
  }

  #drop(kind: string, from: (seq: number) => boolean, through: number): void {
    const entries = this.added.get(kind);
    if (!entries) return;
    const start = firstWhere(entries, ([, seq]) => from(seq));
    for (const entry of entries.splice(start, indexPast(entries, through) - start)) this.bytes -= weigh(entry);
    if (entries.length === 0) this.added.delete(kind);
  }
}

export const indexPast = (entries: readonly Entry[], seq: number): number =>
  firstWhere(entries, (entry) => entry[1] > seq);

export function deletionsOf(layers: readonly Layer[]): Deletions {
  const all = layers.map((layer) => layer.deletions());
  return {
    has: (kind, seq) => all.some((each) => each.has(kind, seq)),
    through: (kind) => Math.max(...all.map((each) => each.through(kind))),
  };
}
