import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createActor, createMachine } from 'xstate';
import { matches, matchesAny, patternsFor } from '../src/index.js';
import { check } from './check.js';
import { anyPattern, anyType, modelMatches } from './pattern-model.js';

/** The pattern whose transition a machine takes. */
function takenByXState(patterns: string[], type: string): string | undefined {
  let taken: string | undefined;
  const on = Object.fromEntries(patterns.map((pattern) => [pattern, { actions: () => (taken = pattern) }]));
  createActor(createMachine({ on })).start().send({ type });
  return taken;
}

test.each([
  ['a.b', 'a.b', true],
  ['a.b', 'a.b.c', false],
  ['a.b', 'a.B', false],
  ['a.*', 'a', true],
  ['a.*', 'a.b.c', true],
  ['a.*', 'ab.c', false],
  ['*', 'a.b', true],
  ['*', 'troupes.b', true],
  ['*', 'troupe.dead-letter', false],
  ['troupe.*', 'troupe.dead-letter', true],
])('that %s matches %s is %s', (pattern, type, expected) => {
  expect(matches(pattern, type)).toBe(expected);
});

test('patterns match whole segments, and a list matches if one of them does', () => {
  check(
    fc.property(fc.array(anyPattern), anyType, (patterns, type) => {
      const expected = patterns.filter((pattern) => modelMatches(pattern, type));
      expect(patterns.filter((pattern) => matches(pattern, type))).toEqual(expected);
      expect(patterns.filter((pattern) => patternsFor(type).includes(pattern))).toEqual(expected);
      expect(matchesAny(patterns, type)).toBe(expected.length > 0);
    }),
  );
});

test('the patterns for a type run from the most specific to the least', () => {
  expect(patternsFor('a.b.c')).toEqual(['a.b.c', 'a.b.c.*', 'a.b.*', 'a.*', '*']);
  expect(patternsFor('troupe.dead-letter')).toEqual(['troupe.dead-letter', 'troupe.dead-letter.*', 'troupe.*']);
});

test("outside the runtime's own events, the most specific pattern is the one that XState takes", () => {
  const userType = anyType.filter((type) => !type.startsWith('troupe.'));
  check(
    fc.property(fc.uniqueArray(anyPattern), userType, (patterns, type) => {
      expect(patternsFor(type).find((pattern) => patterns.includes(pattern))).toBe(takenByXState(patterns, type));
    }),
  );
});
