import { compare, type Entry, firstWhere, type Position, START } from './entry.js';
import type { Layer } from './layer.js';
import { bytesOf, isDeleted, type Page, type Run } from './pages.js';
import { type Paper, RunBuilder } from './run-builder.js';

/** A run is merged into the one before it unless that is this many times as large, so a table has few. */
const GROWTH = 3;

/** The pages that may hold something that the layer deletes. */
function touchedBy(layer: Layer, run: Run): Set<Page> {
  const touched = new Set<Page>();
  function touch(from: Position, reaches: (first: Position) => boolean): void {
    for (let at = firstWhere(run, ({ last }) => compare(last, from) >= 0); at < run.length; at++) {
      const page = run[at] as Page;
      if (compare(page.first, from) > 0 && !reaches(page.first)) return;
      touched.add(page);
    }
  }
  for (const [kind, seqs] of layer.removed) for (const seq of seqs.keys()) touch([kind, seq], () => false);
  for (const { kind, prefix } of layer.cuts) {
    touch([kind, START], ([first]) => (prefix ? first.startsWith(kind) : first === kind));
  }
  return touched;
}

/** Deleting at once, and not by a marker, means that the pages hold nothing that has been deleted. */
async function withoutDeleted(run: Run, layer: Layer, paper: Paper): Promise<Run> {
  const touched = touchedBy(layer, run);
  const deletions = layer.deletions();
  const builder = new RunBuilder(paper);
  for (const page of run) {
    const { first, last, top } = page;
    if (top <= paper.floor || (touched.has(page) && isDeleted(page, deletions))) continue;
    const spared = first[0] === last[0] && first[1] > deletions.through(first[0]) && !removesFrom(layer, page);
    const entries = touched.has(page) && !spared ? await paper.read(page) : [];
    const left = entries.filter(([kind, seq]) => !deletions.has(kind, seq));
    await (left.length === entries.length ? builder.addPage(page) : builder.addEntries(left));
  }
  return builder.finish();
}

/** For a page of one kind. */
function removesFrom(layer: Layer, { first, last }: Page): boolean {
  for (const seq of layer.removed.get(first[0])?.keys() ?? []) if (seq >= first[1] && seq <= last[1]) return true;
  return false;
}

/** One side of a merge: its entries from `at` on, and then its pages from `next` on. */
interface Side {
  entries: readonly Entry[];
  at: number;
  pages: Run;
  next: number;
}

const sideOf = (pages: Run, entries: readonly Entry[] = []): Side => ({ entries, at: 0, pages, next: 0 });
const headOf = (side: Side): Position | undefined => side.entries[side.at] ?? side.pages[side.next]?.first;

/** A page that nothing on the other side falls into is taken over unread. */
async function merge(older: Side, newer: Side, paper: Paper): Promise<Run> {
  const builder = new RunBuilder(paper);
  for (;;) {
    const [old, young] = [headOf(older), headOf(newer)];
    if (!old && !young) return builder.finish();
    const side = old && (!young || compare(old, young) <= 0) ? older : newer;
    const goesFirst = (at: Position) =>
      side === older ? !young || compare(at, young) <= 0 : !old || compare(at, old) < 0;
    const from = side.at;
    while (side.at < side.entries.length && goesFirst(side.entries[side.at] as Entry)) side.at++;
    if (side.at > from) {
      await builder.addEntries(side.entries.slice(from, side.at));
      continue;
    }
    const page = side.pages[side.next++] as Page;
    if (goesFirst(page.last)) await builder.addPage(page);
    else Object.assign(side, { entries: await paper.read(page), at: 0 });
  }
}

/** Writes a layer into a table's runs. A table that grows only at its end needs no more than `one`. */
export async function fold(before: readonly Run[], layer: Layer, paper: Paper, one: boolean): Promise<Run[]> {
  const runs: Run[] = [];
  for (const run of before) {
    const left = await withoutDeleted(run, layer, paper);
    if (left.length > 0) runs.push(left);
  }
  const takes = (run: Run | undefined, bytes: number) =>
    run && (one || bytesOf(run) < Math.max(GROWTH * bytes, paper.pageBytes));
  if (layer.added.size === 0) return runs;
  const into = takes(runs.at(-1), layer.bytes) ? (runs.pop() as Run) : [];
  let newest = await merge(sideOf(into), sideOf([], layer.sorted()), paper);
  while (takes(runs.at(-1), bytesOf(newest))) newest = await merge(sideOf(runs.pop() as Run), sideOf(newest), paper);
  return newest.length > 0 ? [...runs, newest] : runs;
}
