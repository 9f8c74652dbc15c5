import { expect, test } from 'vitest';
import { ALLOWED, trendsOf } from '../src/soak/flat.js';

const LEVEL = { heap: 50e6, rss: 200e6, handles: 46, threads: 16, disk: 6e6 };

function growing(measure, above, length = 90) {
  const samples = Array.from({ length }, (_, at) => ({ ...LEVEL, [measure]: LEVEL[measure] + above(at) }));
  return trendsOf(samples).flatMap((trend) => (trend.flat ? [] : trend.measure));
}

test.each(Object.keys(ALLOWED))('%s may rise in the warm-up, or jump now and then, but not keep rising', (measure) => {
  const much = ALLOWED[measure] + 1;
  expect(growing(measure, (at) => Math.min(at, 29) * much)).toEqual([]);
  expect(growing(measure, (at) => (at % 10 === 9 ? 100 * much : 0))).toEqual([]);
  expect(growing(measure, (at) => (at < 60 ? 0 : ALLOWED[measure]))).toEqual([]);
  expect(growing(measure, (at) => (at * much) / 39)).toEqual([measure]);
});

test('a run with few samples does not pass', () => {
  expect(() => growing('heap', () => 0, 10)).toThrow('too few');
});
