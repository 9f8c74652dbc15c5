import fc from 'fast-check';
import { expect, test } from 'vitest';
import { affected, backoffMs, judge, type Policy, resolvePolicy, resolveRunOptions } from '../src/index.js';
import { between, check, range } from './check.js';

const root = resolvePolicy({});

test('by default the root isolates a child that it gives up on, and a supervisor below it escalates', () => {
  const defaults = { strategy: 'one-for-one', backoff: { initialMs: 100, maxMs: 30_000 }, maxFailures: 15 };
  expect(root).toEqual({ ...defaults, onGiveUp: 'isolate' });
  expect(resolvePolicy({}, root)).toEqual({ ...defaults, onGiveUp: 'escalate' });
});

test('a supervisor inherits backoff and maxFailures, field by field, and nothing else', () => {
  const parent: Policy = {
    strategy: 'one-for-all',
    backoff: { initialMs: 7, maxMs: 70 },
    maxFailures: 2,
    maxRestarts: { count: 1, periodMs: 5 },
    onGiveUp: 'isolate',
  };
  expect(resolvePolicy(parent, root)).toEqual(parent);
  expect(resolvePolicy({ backoff: { initialMs: 0 } }, parent)).toEqual({
    strategy: 'one-for-one',
    backoff: { initialMs: 0, maxMs: 70 },
    maxFailures: 2,
    onGiveUp: 'escalate',
  });
});

test("an agent's options come from its place in the team, then its definition, then the defaults", () => {
  const defaults = {
    restart: 'transient',
    thread: 'shared',
    fresh: false,
    attempts: 3,
    stepTimeoutMs: 300_000,
  } as const;
  const other = { restart: 'permanent', thread: 'own', fresh: true, attempts: 1, stepTimeoutMs: 5, role: 'a' } as const;
  expect(resolveRunOptions({}, {})).toEqual({ ...defaults, role: null });
  expect(resolveRunOptions({}, other)).toEqual(other);
  expect(resolveRunOptions({ ...defaults, role: 'b' }, other)).toEqual({ ...defaults, role: 'b' });
});

test('by default the first restart is immediate, waits double up to 30 s, and the 15th failure is the last', () => {
  const verdicts = range(15).map((index) => judge(root, index + 1, [], 0));
  expect(verdicts.map((verdict) => (verdict.action === 'restart' ? verdict.waitMs : verdict.because))).toEqual([
    ...[0, 100, 200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000, 30_000, 30_000, 30_000],
    '15 failures in a row',
  ]);
});

test('any backoff doubles up to its ceiling, however long the streak', () => {
  const anyBackoff = fc.record({ initialMs: between(0, 500), maxMs: between(0, 100_000) });
  check(
    fc.property(anyBackoff, fc.oneof(between(2, 20), between(1000, 3000)), (backoff, nth) => {
      let wait = Math.min(backoff.initialMs, backoff.maxMs);
      for (let restart = 3; restart <= nth; restart++) wait = Math.min(wait + wait, backoff.maxMs);
      expect(backoffMs(backoff, nth)).toBe(wait);
    }),
  );
});

test('a supervisor gives up at the first failure that makes too long a streak or too many in a period', () => {
  const anyPolicy = fc.record({
    maxFailures: between(1, 8),
    maxRestarts: fc.option(fc.record({ count: between(0, 4), periodMs: between(1, 12) }), { nil: undefined }),
  });
  const anyFailures = fc.array(fc.record({ afterMs: between(0, 6), progressed: fc.boolean() }), { minLength: 10 });
  check(
    fc.property(anyPolicy, anyFailures, (given, failures) => {
      const { count = Infinity, periodMs = 0 } = given.maxRestarts ?? {};
      const times: number[] = [];
      let remembered: number[] = [];
      let streak = 0;
      for (const { afterMs, progressed } of failures) {
        const now = (times.at(-1) ?? 0) + afterMs;
        times.push(now);
        streak = progressed ? 1 : streak + 1;
        // OTP's rule, put another way: the failure `count` places back is still within the period.
        const tooOften = (times.at(-1 - count) ?? -Infinity) > now - periodMs;
        const verdict = judge(resolvePolicy(given), streak, remembered, now);
        expect(verdict.action).toBe(streak === given.maxFailures || tooOften ? 'give-up' : 'restart');
        if (verdict.action === 'give-up') return;
        remembered = verdict.restartTimes;
        expect(remembered.length).toBeLessThanOrEqual(given.maxRestarts?.count ?? 0);
      }
    }),
  );
});

test.each([
  [{ maxFailures: 1 }, '1 failure'],
  [{ maxRestarts: { count: 2, periodMs: 50 } }, 'more than 2 restarts in 50 ms'],
])('giving up under %j is put down to %s', (given, because) => {
  expect(judge(resolvePolicy(given), 1, [1, 2], 3)).toEqual({ action: 'give-up', because });
});

test.each([
  ['one-for-one', 'b', 'b'],
  ['one-for-all', 'b', 'abc'],
  ['rest-for-one', 'a', 'abc'],
  ['rest-for-one', 'b', 'bc'],
  ['rest-for-one', 'c', 'c'],
] as const)('under %s, a failure of %s among a, b and c restarts %s', (strategy, failed, expected) => {
  expect(affected<string>(strategy, new Set('abc').values(), failed)).toEqual([...expected]);
});
