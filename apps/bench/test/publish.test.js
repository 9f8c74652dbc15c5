import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { chartOf } from '../src/publish/chart.js';
import { panelsOf } from '../src/publish/panels.js';
import { publish } from '../src/publish/publish.js';
import { runOf } from '../src/publish/record.js';
import { withResults } from '../src/publish/table.js';
import { figure, verdict } from '../src/scenario.js';

const [RECORD, PAGE, CHART] = ['apps/bench/results.json', 'docs/benchmarks.md', 'docs/benchmarks.svg'];

function project() {
  const root = mkdtempSync(join(tmpdir(), 'troupe-publish-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const path of [RECORD, PAGE]) cpSync(new URL(`../../../${path}`, import.meta.url), join(root, path));
  writeFileSync(join(root, RECORD), '{}');
  return { root, read: (path) => readFileSync(join(root, path), 'utf8') };
}

const run = (machine, ms) =>
  runOf(machine, {
    title: 'a wait',
    figures: [figure('wait', 'ms', [ms, ms - 1, ms + 2])],
    verdicts: [verdict('wait', 'ms', ms, { relation: 'under', bound: 10 })],
    notes: [],
  });

test('publishing one scenario leaves the others, and the rest of the page, as they were', () => {
  const { root, read } = project();
  const method = (page) => page.slice(page.indexOf('<!-- End of results'));
  const before = read(PAGE);
  const names = ['first', 'second', 'third'];
  publish(root, names, { first: run('an old box', 5), second: run('an old box', 7) });
  publish(root, names, { second: run('a new box', 20) });

  const page = read(PAGE);
  expect(page.split('\n').filter((line) => /^(Measured on|\| {2}\| wait|\| `third`)/.test(line))).toEqual([
    'Measured on an old box: `first`.',
    'Measured on a new box: `second`.',
    '|  | wait | 5 ms | 4 to 7 in 3 |  |  |',
    '|  | wait | 5 ms |  | under 10 ms | met |',
    '|  | wait | 20 ms | 19 to 22 in 3 |  |  |',
    '|  | wait | 20 ms |  | under 10 ms | **missed** |',
    '| `third` |  |  |  |  | not measured |',
  ]);
  expect(method(page)).toBe(method(before));
  expect(read(CHART).match(/\d+ ms, [^<]*/g)).toEqual(['5 ms, met (&lt; 10)', '20 ms, missed (&lt; 10)']);
});

test('a page without its markers is refused', () => {
  expect(() => withResults('# Benchmarks\n', [])).toThrow('The page needs the line');
});

test('a bar is above 1 when its figure is better than the target, whichever way that runs', () => {
  const verdicts = [
    verdict('rate', 'ratio', 3, { relation: 'at least', bound: 1.5 }),
    verdict('wait', 'ms', 20, { relation: 'at most', bound: 5 }),
    verdict('added', 'ms', -1, { relation: 'at most', bound: 20 }),
    { ...verdict('ring', 'ratio', 0.002), peer: 'BEAM' },
  ];
  const panels = panelsOf([['all', { title: 'all', verdicts }]]);
  expect(panels.map(({ bars }) => bars.map(({ factor }) => factor))).toEqual([[2, 0.25, Infinity], [0.002]]);
  expect(panels[1]).toMatchObject({ decades: [-3, 1], bars: [{ remark: '500 times slower' }] });
  expect(chartOf(panels)).not.toMatch(/NaN|Infinity/);
});
