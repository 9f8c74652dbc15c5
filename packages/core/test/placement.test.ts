import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  chooseMachine,
  chooseThread,
  fitsMachine,
  type Place,
  shareFor,
  splitSuspects,
  threadsForCopies,
} from '../src/index.js';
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

const place = (name: string, capacity: number, load: number, labels: string[] = []) => ({
  name,
  capacity,
  load,
  labels,
});

test.for([
  [undefined, 2, true],
  ['box', 2, true],
  ['gpu', 2, true],
  ['tpu', 2, false],
  [undefined, 0, false],
  ['box', 0, false],
] as const)(
  'an agent that wants %s, on a machine "box" with the label "gpu" and %i threads',
  ([wanted, threads, fits]) => {
    expect(fitsMachine(place('box', threads, 0, ['gpu']), wanted)).toBe(fits);
  },
);

test('machines fill in proportion to what they lend, and the first of equals goes first', () => {
  const machines = [place('small', 2, 0), place('large', 6, 0)];
  for (let agent = 0; agent < 16; agent++) (chooseMachine(machines) as Place).load++;
  expect(machines.map(({ load }) => load)).toEqual([4, 12]);
  expect(chooseMachine([place('a', 2, 1), place('b', 2, 1)])?.name).toBe('a');
  expect(chooseMachine([])).toBeUndefined();
});

test('a newcomer takes agents from the most loaded, only those that may move, and none for no gain', () => {
  const giver = (name: string, load: number, movable = load) =>
    [place(name, 2, load), Array<string>(movable).fill(name)] as const;
  const share = (...givers: ReturnType<typeof giver>[]) => shareFor(place('new', 2, 0), new Map(givers)).join('');
  expect(share(giver('a', 6), giver('b', 6))).toBe('abab');
  expect(share(giver('a', 9), giver('b', 3))).toBe('aaaa');
  expect(share(giver('a', 9, 1), giver('b', 3))).toBe('ab');
  expect(share(giver('a', 1), giver('b', 1))).toBe('');
});
