import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCircle } from '../src/index.js';
import { check, range } from './check.js';

test.each([
  ['itself', 'aa', 'a', {}],
  ['one who waits on it', 'aba', 'b', { b: 'a' }],
  ['one who waits on it through another', 'abca', 'b', { b: 'c', c: 'a' }],
  ['one who is in a circle of others', undefined, 'b', { b: 'c', c: 'b' }],
])('when a waits on %s, the circle is %s', (_who, circle, to, waits: Record<string, string>) => {
  expect(findCircle('a', to, (agent) => waits[agent] ?? [])?.join('')).toBe(circle);
});

test('a circle is found exactly when there is one, and it is a shortest one along real waits', () => {
  const anyAgent = fc.constantFrom(...'abcdef');
  const anyWaits = fc.array(fc.tuple(anyAgent, anyAgent), { maxLength: 14, size: 'max' });
  check(
    fc.property(anyWaits, anyAgent, anyAgent, (waits, from, to) => {
      const waitsOn = (agent: string) => waits.filter(([waiter]) => waiter === agent).map(([, other]) => other);
      const shortest = (path: string[]): number => {
        const last = path.at(-1) as string;
        if (last === from) return path.length + 1;
        return Math.min(...waitsOn(last).map((next) => (path.includes(next) ? Infinity : shortest([...path, next]))));
      };
      const circle = findCircle(from, to, waitsOn);
      expect(circle?.length ?? Infinity).toBe(shortest([to]));
      if (!circle) return;
      expect([circle[0], circle[1], circle.at(-1)]).toEqual([from, to, from]);
      for (const at of range(circle.length - 2)) expect(waits).toContainEqual(circle.slice(at + 1, at + 3));
    }),
  );
});

test('a circle of fifty thousand agents does not overflow the stack', () => {
  expect(findCircle('0', '1', (agent) => [String((Number(agent) + 1) % 50_000)])).toHaveLength(50_001);
});
