import { expect, test } from 'vitest';
import { besideBeam } from '../src/beam/comparison.js';
import { formatResult } from '../src/report.js';
import { alternate, Side } from '../src/rounds.js';
import { figure, verdict } from '../src/scenario.js';
import { median, percentile } from '../src/statistics.js';
import { add, checkTallies, NO_TICKS } from '../src/throughput/tally.js';

test('the median is of the numbers in order, and a percentile is one that was measured', () => {
  expect([median([10, 9, 100]), median([4, 1, 2, 3])]).toEqual([10, 2.5]);
  const samples = Array.from({ length: 200 }, (_, index) => 200 - index);
  expect([50, 99, 100].map((percent) => percentile(samples, percent))).toEqual([100, 198, 200]);
  expect(() => median([])).toThrow('no samples');
});

test('every second round runs the sides backwards', async () => {
  let turn = 0;
  const sides = ['a', 'b'].map((label) => new Side(label, async () => ++turn));
  await alternate(3, sides);
  expect(sides.map(({ samples }) => samples.join())).toEqual(['1,4,5', '2,3,6']);
});

test.each([[[1, 2]], [[1, 2, 2, 3]], [[1, 3, 2]]])('the ticks %j fail the check for 1 to 3', (ticks) => {
  expect(() => checkTallies([[1, 2, 3].reduce(add, NO_TICKS), ticks.reduce(add, NO_TICKS)], 2, 3)).toThrow(
    'Subscriber 1',
  );
});

test('Troupe is compared with the best setting of the BEAM, and with nothing if that is missing', () => {
  const troupe = figure('Troupe', 'deliveries/s', [3000]);
  const side = (count) => ({ label: 'Elixir', samples: [{ ms: 1000, count }] });
  const target = { relation: 'at least', bound: 1.5 };
  expect(besideBeam(troupe, [side(1000), side(4000)], target).verdicts).toMatchObject([{ value: 0.75, met: false }]);
  expect(besideBeam(troupe, [], target)).toMatchObject({ verdicts: [], notes: [expect.stringContaining('missing')] });
});

test('the report gives the spread, says what was missed, and keeps the digits of a small ratio', () => {
  const figures = [figure('size', 'MB', [1200, 900, 1000])];
  const verdicts = [
    verdict('size', 'MB', 1000, { relation: 'under', bound: 1000 }),
    verdict('rate', 'ratio', 0.000123),
  ];
  expect(formatResult('idle', { title: 'agents', figures, verdicts, notes: [] }).split('\n')).toEqual([
    'idle: agents',
    '  size  1,000 MB  median of 3, 900 to 1,200',
    '  size  1,000 MB  MISSED: under 1,000 MB',
    '  rate  0.000123',
  ]);
});
