import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextTick } from '../src/index.js';
import { between, check } from './check.js';

test.each([
  ['on time', 1000, 1100],
  ['a little late', 1030, 1100],
  ['exactly one beat late', 1100, 1200],
  ['after a long sleep', 9950, 10_000],
  ['after the clock was set back', 400, 1100],
])('a tick that is taken %s is followed by one on the beat', (_when, now, expected) => {
  expect(nextTick(1000, 100, now)).toBe(expected);
});

test('the next tick is the first beat that is still to come', () => {
  check(
    fc.property(between(0, 2e12), between(1, 200), between(-500, 500), (due, quarters, lateMs) => {
      const everyMs = quarters / 4;
      let beat = due + everyMs;
      while (beat <= due + lateMs) beat += everyMs;
      expect(nextTick(due, everyMs, due + lateMs)).toBe(beat);
    }),
  );
});
