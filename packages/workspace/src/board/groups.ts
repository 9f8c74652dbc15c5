const NONE: ReadonlySet<string> = new Set();

/** Sets of ids, by a key. */
export class Groups {
  readonly #sets = new Map<string, Set<string>>();

  of(key: string): ReadonlySet<string> {
    return this.#sets.get(key) ?? NONE;
  }

  keys(): Iterable<string> {
    return this.#sets.keys();
  }

  add(key: string, id: string): void {
    this.#sets.set(key, (this.#sets.get(key) ?? new Set<string>()).add(id));
  }

  delete(key: string, id: string): void {
    const set = this.#sets.get(key);
    if (set?.delete(id) && set.size === 0) this.#sets.delete(key);
  }
}
