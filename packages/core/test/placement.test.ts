import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseThread, splitSuspects, threadsForCopies } from '../src/index.js';
import { between, check, range } from './check.js';

test.each([
  ['starts the first thread', [], 2, undefined],
  ['starts another while there is room', [1], 2, undefined],
  ['takes an empty thread before it starts another', [1, 0], 3, { load: 0 }],
  ['shares the lightest thread when there is no room', [3, 1, 2], 3, { load: 1 }],
  ['shares the lightest thread when there are too many', [3, 2], 1, { load: 2 }],
])('a new agent %s', (_what, loads, max, expected) => {
  const threads = loads.map((load) => ({ load }));
  expect(chooseThread(threads, max)).toEqual(expected);
});

test('a small team has a thread for each agent, and a large one is dealt out evenly', () => {
  check(
    fc.property(between(0, 40), between(1, 10), (agents, max) => {
      const threads: { load: number }[] = [];
      for (const _ of range(agents)) {
        const thread = chooseThread(threads, max);
        if (thread) thread.load++;
        else threads.push({ load: 1 });
      }
      const dealt = range(Math.min(agents, max)).map((place) => ({ load: Math.ceil((agents - place) / max) }));
      expect(threads).toEqual(dealt);
    }),
  );
});

test('suspects are spread evenly over at most eight threads, each of them once', () => {
  for (const count of range(70)) {
    const groups = splitSuspects(range(count));
    expect(groups).toHaveLength(Math.min(count, 8));
    expect(groups.flat().sort((a, b) => a - b)).toEqual(range(count));
    for (const { length } of groups) expect(Math.abs(length - count / groups.length)).toBeLessThan(1);
  }
});

test.each([
  [32, 2, Number.POSITIVE_INFINITY],
  [33, 1, 2],
  [33, 16, 16],
])('%i agents of one definition on %i cores take at most %d threads', (copies, cores, expected) => {
  expect(threadsForCopies(copies, cores)).toBe(expected);
});
