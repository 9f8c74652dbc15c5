import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_LIMITS, deepFreeze, exceedsBytes, type Limits, toJson } from '../src/index.js';
import { between, check, range, refusal } from './check.js';

const write = (value: unknown, limits?: Partial<Limits>) =>
  toJson(value, { ...DEFAULT_LIMITS, ...limits }, 'The event');
const anyJson = fc.jsonValue({ stringUnit: 'binary', maxDepth: 5 });
const depthOf = (value: unknown): number =>
  typeof value === 'object' && value !== null ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0;

test('any JSON is accepted exactly up to the limits on bytes and nesting', () => {
  check(
    fc.property(anyJson, (value) => {
      const text = JSON.stringify(value);
      const [eventBytes, nesting] = [new TextEncoder().encode(text).length, depthOf(value)];
      expect(write(value, { eventBytes, nesting })).toBe(text);
      expect(refusal(() => write(value, { eventBytes: eventBytes - 1 })).message).toContain('limits.eventBytes');
      if (nesting > 0)
        expect(refusal(() => write(value, { nesting: nesting - 1 })).message).toContain('limits.nesting');
    }),
  );
});

const shared = { n: 1 };

test.each([
  ['omitted data', undefined, '{}'],
  ['a field that is undefined', { a: undefined, b: null }, '{"b":null}'],
  ['an object with no prototype', Object.assign(Object.create(null), { a: 1 }), '{"a":1}'],
  ['an object from another realm', runInNewContext('({ a: [{}] })'), '{"a":[{}]}'],
  ['an object that appears twice', [shared, shared], '[{"n":1},{"n":1}]'],
  ['a field named __proto__', JSON.parse('{"__proto__":1}'), '{"__proto__":1}'],
  ['a field named toJSON', { toJSON: 1 }, '{"toJSON":1}'],
  ['NUL and half a surrogate pair, in escapes,', '\0\ud800', '"\\u0000\\ud800"'],
])('%s is written', (_what, value, text) => {
  expect(write(value)).toBe(text);
});

const circular = { list: [] as unknown[] };
circular.list.push(circular);

test.each([
  ['data is NaN', Number.NaN],
  ['data.a is -Infinity', { a: -Infinity }],
  ['data.a[1].b is a bigint', { a: [0, { b: 1n }] }],
  ['data["two words"] is a function', { 'two words': () => {} }],
  ['data.toJSON is a function', { toJSON: () => 1 }],
  ['data.a is a symbol', { a: Symbol() }],
  ['data.a[0] is undefined', { a: [undefined] }],
  ['data.holes[0] is undefined', { holes: new Array(1) }],
  ['data.a is an instance of Date', { a: new Date(0) }],
  ['data.a is an instance of Map', { a: new Map() }],
  ['data.a is an instance of Buffer', { a: Buffer.from('a') }],
  ['data.a is an instance of Promise', { a: Promise.resolve() }],
  ['data is an instance of a class', new (class {})()],
  ['data.list[0] is a reference to an object that contains it', circular],
])('the refusal says that %s', (fault, value) => {
  const { code, message } = refusal(() => write(value));
  expect([code, message]).toEqual(['INVALID_EVENT', expect.stringContaining(`The event is not JSON: ${fault}.`)]);
});

test('the path in a refusal, run as code, leads to the value at fault', () => {
  check(
    fc.property(fc.array(fc.oneof(between(0, 3), fc.string({ unit: 'binary' }), fc.string())), (path) => {
      const data = path.reduceRight<unknown>(
        (inner, key) => (typeof key === 'number' ? [...range(key), inner] : { before: [{}], [key]: inner }),
        7n,
      );
      const where = /JSON: (.*) is a bigint/s.exec(refusal(() => write(data)).message)?.[1];
      expect(new Function('data', `return ${where}`)(data)).toBe(7n);
    }),
  );
});

const grown = (times: number, grow: (inner: unknown) => unknown) => range(times).reduce<unknown>(grow, 0);

test.each([
  ['nesting that would overflow the stack', grown(100_000, (inner) => [inner]), 'limits.nesting (100 levels)'],
  ['a shared array that doubles 60 times', grown(60, (inner) => [inner, inner]), 'limits.eventBytes (4194304 bytes)'],
  ['a shared object that doubles 60 times', grown(60, (inner) => ({ a: inner, b: inner })), 'limits.eventBytes'],
  ['one long text used a million times', Array(1e6).fill('a'.repeat(1e6)), 'limits.eventBytes'],
  ['one long key used a million times', Array(1e6).fill({ ['a'.repeat(1e6)]: 0 }), 'limits.eventBytes'],
])('%s is refused before it is written out', (_what, value, limit) => {
  const { code, message } = refusal(() => write(value));
  expect([code, message]).toEqual(['LIMIT_EXCEEDED', expect.stringContaining(limit)]);
});

test('size is counted in bytes of UTF-8', () => {
  for (const [text, bytes] of Object.entries({ a: 1, é: 2, '€': 3, '🎭': 4 })) {
    expect([exceedsBytes(text, bytes - 1), exceedsBytes(text, bytes)]).toEqual([true, false]);
  }
});

test('frozen data cannot be changed at any depth', () => {
  const data = deepFreeze({ list: [{ n: 1 }, null] });
  expect([data, data.list, data.list[0]].map(Object.isFrozen)).toEqual([true, true, true]);
});
