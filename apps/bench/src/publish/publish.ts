import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chartOf } from './chart.js';
import { panelsOf } from './panels.js';
import type { Entries, Run } from './record.js';
import { withResults } from './table.js';

/**
 * Adds `runs` to the record under `root`, and writes the table and the chart from the whole record.
 * `names` gives their order.
 */
export function publish(root: string, names: readonly string[], runs: Record<string, Run>): void {
  const [record, page, chart] = ['apps/bench/results.json', 'docs/benchmarks.md', 'docs/benchmarks.svg'].map((path) =>
    join(root, path),
  ) as [string, string, string];
  const all: Record<string, Run> = { ...JSON.parse(readFileSync(record, 'utf8')), ...runs };
  const entries: Entries = names.map((name) => [name, all[name]]);

  writeFileSync(record, `${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
  writeFileSync(page, withResults(readFileSync(page, 'utf8'), entries));
  writeFileSync(chart, chartOf(panelsOf(entries)));
}
