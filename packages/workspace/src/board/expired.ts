import type { HubAccess, Table } from '@troupe/core';

/** Deletes a table's old rows, and remembers how many, so that no number is given to two of them. */
export class Expired<Row> {
  readonly #counts: Table<number>;
  readonly #table: Table<Row>;
  readonly #name: string;

  constructor(hub: HubAccess, name: 'task' | 'decision', table: Table<Row>) {
    this.#counts = hub.table('workspace.expired');
    this.#table = table;
    this.#name = name;
  }

  /** How many rows the table has ever had. */
  get ever(): number {
    return this.#table.size + (this.#counts.get(this.#name) ?? 0);
  }

  drop(isOver: (row: Row) => boolean): void {
    const { ever } = this;
    const over = [...this.#table.keys()].filter((id) => isOver(this.#table.get(id) as Row));
    for (const id of over) this.#table.delete(id);
    if (over.length > 0) this.#counts.set(this.#name, ever - this.#table.size);
  }
}
