import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Header, NO_MAILBOX, Subscriptions, toRuns } from '../src/index.js';
import { between, check, range } from './check.js';
import { anyPattern, anyType, modelMatches } from './pattern-model.js';

const mostly = <T>(usual: T, ...others: T[]) =>
  fc.oneof({ weight: 7, arbitrary: fc.constant(usual) }, fc.constantFrom(...others));

const anyHeaders = fc
  .array(
    fc.record({
      gap: mostly(1, 2),
      type: mostly('a', 'b'),
      source: mostly('meg', 'calvin'),
      target: mostly<string | null>(null, 'meg', NO_MAILBOX),
      bytes: between(0, 10),
    }),
    { maxLength: 40, size: 'max' },
  )
  .map((drafts) => {
    let seq = 0;
    return drafts.map(({ gap, ...header }) => {
      seq += gap;
      return { ...header, seq };
    });
  });

const anyMax = fc.record({ count: between(1, 6), bytes: between(1, 30) });
const line = ({ seq, type, source, target }: Header, offset = 0) =>
  JSON.stringify([seq + offset, type, source, target]);
const sum = (headers: { bytes: number }[]) => headers.reduce((total, { bytes }) => total + bytes, 0);

test('runs, written out again, are the events that were split', () => {
  check(
    fc.property(anyHeaders, anyMax, (headers, max) => {
      const written = toRuns(headers, max).flatMap((run) =>
        range(run.count).map((at) => [run.index + at, line(run, at)]),
      );
      expect(written).toEqual(headers.map((header, index) => [index, line(header)]));
    }),
  );
});

test('a run ends when it is full or the next event differs, and no sooner or later', () => {
  check(
    fc.property(anyHeaders, anyMax, (headers, max) => {
      for (const run of toRuns(headers, max)) {
        const members = headers.slice(run.index, run.index + run.count);
        expect(run.bytes).toBe(sum(members));
        expect(run.count).toBeLessThanOrEqual(max.count);
        expect(sum(members.slice(0, -1))).toBeLessThan(max.bytes);
        const next = headers[run.index + run.count];
        if (next && run.count < max.count && run.bytes < max.bytes) expect(line(next)).not.toBe(line(run, run.count));
      }
    }),
  );
});

test('as receivers come and go, a type finds each one with a matching pattern, once', () => {
  const turns = fc.array(fc.tuple(between(0, 3), fc.array(anyPattern, { maxLength: 4 })), { size: 'medium' });
  check(
    fc.property(turns, fc.array(anyType, { minLength: 1, maxLength: 3 }), (changes, types) => {
      const subscriptions = new Subscriptions<number>();
      const model = new Map<number, string[]>();
      for (const [receiver, patterns] of changes.slice(0, 15)) {
        const present = model.get(receiver);
        if (present) {
          subscriptions.remove(receiver, present);
          model.delete(receiver);
        } else {
          subscriptions.add(receiver, patterns);
          model.set(receiver, patterns);
        }
        expect(subscriptions.empty).toBe([...model.values()].flat().length === 0);
        for (const type of types) {
          const expected = range(4).filter((each) => model.get(each)?.some((pattern) => modelMatches(pattern, type)));
          expect(subscriptions.of(type).toSorted()).toEqual(expected);
        }
      }
    }),
  );
});

test('a list of receivers stays as it was when one of them leaves during a delivery', () => {
  const subscriptions = new Subscriptions<string>();
  for (const name of ['meg', 'calvin']) subscriptions.add(name, ['a']);
  const receivers = subscriptions.of('a');
  subscriptions.remove('meg', ['a']);
  expect([receivers, subscriptions.of('a')]).toEqual([['meg', 'calvin'], ['calvin']]);
});

test('receivers are still found among more types than are worth remembering', () => {
  const subscriptions = new Subscriptions<string>();
  subscriptions.add('meg', ['a.*']);
  expect(range(25_000).filter((index) => subscriptions.of(`a.${index}`)[0] !== 'meg')).toEqual([]);
});
