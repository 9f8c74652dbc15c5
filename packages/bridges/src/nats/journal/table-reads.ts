import { compare, compareKinds, type Entry, firstWhere, isComplete, START } from './entry.js';
import { mayHold } from './key-filter.js';
import { type Deletions, deletionsOf, indexPast, type Layer } from './layer.js';
import { isDeleted, type Page, type PageCache, type Run } from './pages.js';
import { mapAtOnce } from './stream.js';

/** A table as it stands. Each read takes what it needs from the layers before it first waits. */
export interface TableView {
  runs: readonly Run[];
  /** The oldest first. */
  layers: readonly Layer[];
  cache: PageCache;
}

/** What `read` finds in each layer, given what the later ones have deleted. */
const fromLayers = <Item>(layers: readonly Layer[], read: (layer: Layer, deletions: Deletions) => Item[]): Item[] =>
  layers.flatMap((layer, at) => read(layer, deletionsOf(layers.slice(at + 1))));

/** The next `limit` entries of a kind past `after`, with any more that share the last `seq`. */
export async function range({ runs, layers, cache }: TableView, kind: string, after: number, limit: number) {
  /** Returns whether there is room for more. */
  function collect(found: Entry[], entries: readonly Entry[], from: number, deletions?: Deletions): boolean {
    for (let at = from; at < entries.length; at++) {
      const entry = entries[at] as Entry;
      if (entry[0] !== kind || isComplete(found, limit, entry)) return false;
      if (!deletions?.has(kind, entry[1])) found.push(entry);
    }
    return true;
  }
  const recent = fromLayers(layers, (layer, deletions) => {
    const [found, entries] = [[] as Entry[], layer.added.get(kind) ?? []];
    collect(found, entries, indexPast(entries, after), deletions);
    return found;
  });
  const deletions = deletionsOf(layers);
  const from = [kind, Math.max(after, deletions.through(kind))] as const;
  const stored = await mapAtOnce(runs, async (run) => {
    const found: Entry[] = [];
    for (let at = firstWhere(run, ({ last }) => compare(last, from) > 0); at < run.length; at++) {
      const page = run[at] as Page;
      if (compareKinds(page.first[0], kind) > 0 || isComplete(found, limit, page.first)) break;
      if (page.filter && !mayHold(page.filter, kind)) continue;
      const entries = await cache.read(page);
      const start = firstWhere(entries, (entry) => compare(entry, from) > 0);
      if (!collect(found, entries, start, deletions)) break;
    }
    return found;
  });
  const all = [...stored, recent].flat().sort((one, other) => one[1] - other[1]);
  const found: Entry[] = [];
  collect(found, all, 0);
  return found;
}

/** The entries at these `seqs`, in a kind that has at most one at each. */
export async function pick({ runs, layers, cache }: TableView, kind: string, seqs: readonly number[]) {
  const sorted = [...new Set(seqs)].sort((one, other) => one - other);
  const among = (entries: readonly Entry[], wanted: readonly number[], deletions: Deletions) =>
    wanted.flatMap((seq) => {
      const entry = entries[firstWhere(entries, (each) => compare(each, [kind, seq]) >= 0)];
      return entry?.[0] === kind && entry[1] === seq && !deletions.has(kind, seq) ? [entry] : [];
    });
  const recent = fromLayers(layers, (layer, deletions) => among(layer.added.get(kind) ?? [], sorted, deletions));
  const deletions = deletionsOf(layers);
  const byPage = new Map<Page, number[]>();
  for (const run of runs) {
    for (const seq of sorted) {
      const page = run[firstWhere(run, ({ last }) => compare(last, [kind, seq]) >= 0)];
      if (!page || compare(page.first, [kind, seq]) > 0 || deletions.has(kind, seq)) continue;
      if (!byPage.get(page)?.push(seq)) byPage.set(page, [seq]);
    }
  }
  const stored = await mapAtOnce([...byPage], async ([page, wanted]) =>
    among(await cache.read(page), wanted, deletions),
  );
  return [...stored, recent].flat().sort((one, other) => one[1] - other[1]);
}

/** All entries, in no order. */
export async function everything({ runs, layers, cache }: TableView): Promise<Entry[]> {
  const live = (entries: readonly Entry[], deletions: Deletions) =>
    entries.filter(([kind, seq]) => !deletions.has(kind, seq));
  const recent = fromLayers(layers, (layer, deletions) => live([...layer.added.values()].flat(), deletions));
  const deletions = deletionsOf(layers);
  const pages = runs.flat().filter((page) => !isDeleted(page, deletions));
  return [...(await mapAtOnce(pages, async (page) => live(await cache.read(page), deletions))), recent].flat();
}

/** The first `limit` kinds that begin with `prefix`, from the kind `from` on. */
export async function kinds({ runs, layers, cache }: TableView, prefix: string, limit: number, from = prefix) {
  const fits = (kind: string) => kind.startsWith(prefix) && compareKinds(kind, from) >= 0;
  const recent = fromLayers(layers, (layer, deletions) =>
    [...layer.added].flatMap(([kind, entries]) =>
      fits(kind) && entries.some(([, seq]) => !deletions.has(kind, seq)) ? [kind] : [],
    ),
  );
  const deletions = deletionsOf(layers);
  const stored = await mapAtOnce(runs, async (run) => {
    const found = new Set<string>();
    for (let at = firstWhere(run, ({ last }) => compare(last, [from, START]) > 0); at < run.length; at++) {
      const page = run[at] as Page;
      if (found.size >= limit || (compareKinds(page.first[0], from) > 0 && !fits(page.first[0]))) break;
      if (found.has(page.last[0]) || isDeleted(page, deletions)) continue;
      for (const [kind, seq] of await cache.read(page)) if (fits(kind) && !deletions.has(kind, seq)) found.add(kind);
    }
    return [...found];
  });
  return [...new Set([...stored, recent].flat())].sort(compareKinds).slice(0, limit);
}
