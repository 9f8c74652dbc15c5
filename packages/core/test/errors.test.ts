import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { asTroupeError, fromErrorData, messageOf, RetryLater, TroupeError, toErrorData } from '../src/index.js';
import { check } from './check.js';

const acrossJson = (thrown: unknown) => fromErrorData(JSON.parse(JSON.stringify(toErrorData(thrown))));
const causesOf = (error: unknown): Error[] => (error instanceof Error ? [error, ...causesOf(error.cause)] : []);

test('an error crosses JSON with the name, message, code and stack of itself and its causes', () => {
  const makers = fc.constantFrom<(message: string, options: ErrorOptions) => Error>(
    (message, options) => new TypeError(message, options),
    (message, options) => Object.assign(new Error(message, options), { code: 'ENOENT' }),
    (message, options) => new TroupeError('ASK_TIMEOUT', message, options),
    (message, options) => new RetryLater(message, options),
  );
  const seen = (error: Error & { code?: string }) => {
    return [error.name, error.message, error.code, error.stack, error instanceof TroupeError];
  };
  const anyLinks = fc.array(fc.tuple(makers, fc.string({ unit: 'binary', minLength: 1 })), {
    minLength: 1,
    maxLength: 6,
  });
  check(
    fc.property(anyLinks, (links) => {
      const error = links.reduce<unknown>((cause, [make, message]) => make(message, { cause }), undefined);
      expect(causesOf(acrossJson(error)).map(seen)).toEqual(causesOf(error).map(seen));
    }),
  );
});

test('an error that is huge, or its own cause, crosses at a bounded size', () => {
  const error = new Error('a'.repeat(1e6));
  error.cause = error;
  expect(causesOf(acrossJson(error))).toHaveLength(6);
  expect(JSON.stringify(toErrorData(error)).length).toBeLessThan(100_000);
});

const circular: Record<string, unknown> = {};
circular.self = circular;

test.each([
  ['a string', 'out of chalk', 'out of chalk'],
  ['an object', { status: 503 }, '{"status":503}'],
  ['undefined', undefined, 'undefined'],
  ['null', null, 'null'],
  ['NaN', Number.NaN, 'NaN'],
  ['a bigint', 7n, '7'],
  ['a symbol', Symbol('odd'), 'Symbol(odd)'],
  ['an error with no message', new RangeError(), 'RangeError'],
  ['an error from another realm', runInNewContext('new TypeError("far away")'), 'far away'],
  ['a circular object', circular, 'a value that cannot be printed'],
])('%s, when thrown, is put into words', (_what, thrown, message) => {
  expect([messageOf(thrown), acrossJson(thrown).message]).toEqual([message, message]);
});

test.each(['name', 'code', 'stack', 'cause'])('an error whose %s cannot be read still crosses', (field) => {
  const error = Object.defineProperty(new Error('out of chalk'), field, {
    get() {
      throw new Error('unreadable');
    },
  });
  expect(acrossJson(error).message).toBe('out of chalk');
});

test("Troupe's own errors pass as they are, and any other is wrapped as the cause", () => {
  const ours = new RetryLater();
  expect(asTroupeError(ours, 'STEP_FAILED', 'The step failed')).toBe(ours);
  expect(ours.code).toBe('RETRY_LATER');
  const cause = new Error('out of chalk');
  const wrapped = asTroupeError(cause, 'STEP_FAILED', 'The step failed');
  expect([wrapped.code, wrapped.message, wrapped.cause]).toEqual([
    'STEP_FAILED',
    'The step failed: out of chalk',
    cause,
  ]);
});

test('instanceof knows the errors of a second copy of Troupe, and still tells the kinds apart', async () => {
  vi.resetModules();
  const copy = await import('../src/errors.js');
  expect(copy.TroupeError).not.toBe(TroupeError);
  class Outage extends RetryLater {}
  const kindsOf = (error: unknown) => [TroupeError, RetryLater, Outage].filter((kind) => error instanceof kind);
  expect(kindsOf(new copy.TroupeError('KILLED', 'killed'))).toEqual([TroupeError]);
  expect(kindsOf(new copy.RetryLater())).toEqual([TroupeError, RetryLater]);
  expect(kindsOf(acrossJson(new RetryLater()))).toEqual([TroupeError, RetryLater]);
  expect(kindsOf(new Outage())).toEqual([TroupeError, RetryLater, Outage]);
  expect([Object.assign(new Error(), { code: 'RETRY_LATER' }), null, 'text'].flatMap(kindsOf)).toEqual([]);
});
