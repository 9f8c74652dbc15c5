import { expect, test } from 'vitest';
import { checkType, formatPath, isName, isPattern, quote, unknownName } from '../src/index.js';
import { refusal } from './check.js';

test.each(['a', 'answer.given', 'two words', 'it\'s "so"', 'élève', '🎭', '__proto__', 'troupes.a'])(
  '%j can be a name, a pattern and a type',
  (text) => {
    expect([isName(text), isPattern(text)]).toEqual([true, true]);
    expect(() => checkType(text)).not.toThrow();
  },
);

// The journal counts on this: SQLite would not give back a NUL or half a surrogate pair.
test.each(['', ' a', 'a ', 'a\n', 'a\0b', 'a\u001bb', 'a\ud800', '\udc00a', 7, null, undefined])(
  '%j is no name, pattern or type',
  (text) => {
    expect([isName(text), isPattern(text)]).toEqual([false, false]);
    const { code, message } = refusal(() => checkType(text));
    expect([code, message]).toEqual(['INVALID_EVENT', expect.stringContaining('is not an event type')]);
  },
);

test('a name holds 200 characters, however many bytes each takes', () => {
  expect([isName('🎭'.repeat(200)), isName('a'.repeat(201))]).toEqual([true, false]);
});

test('no agent can be named as the runtime or the outside is', () => {
  expect(['troupe', 'outside'].filter(isName)).toEqual([]);
});

test('a star stands alone or as the last segment of a pattern, and never in a type', () => {
  const starred = ['*', 'a.*', 'a.b.*', 'a*', '*.a', 'a.*.b', 'a.**', '*.*', 'a.*.*'];
  expect(starred.filter(isPattern)).toEqual(['*', 'a.*', 'a.b.*']);
  for (const type of starred) expect(refusal(() => checkType(type)).message).toContain('without "*"');
});

test.each(['troupe.dead-letter', 'troupe', 'xstate.init', 'xstate'])('the type %s is reserved', (type) => {
  expect(refusal(() => checkType(type)).message).toContain(`"${type}" is reserved`);
});

test.each([
  ['gradr', ['depth', 'grader', 'timekeeper'], 'There is no agent named "gradr". The nearest name is "grader".'],
  ['grader', [], 'There is no agent named "grader". The team has none.'],
  [undefined, ['depth'], 'There is no agent named undefined. The nearest name is "depth".'],
])('the unknown name %s among %j gets a hint', (name, known, message) => {
  expect(unknownName(name, known)).toMatchObject({ code: 'UNKNOWN_AGENT', message });
});

test('a hint comes even if there is no end to the names', () => {
  function* names() {
    for (let index = 0; ; index++) yield `panel-${index}`;
  }
  expect(unknownName('pannel-7', names(), 'supervisor').message).toMatch(/no supervisor named.*"panel-7"/);
});

test("a user's text in a message is escaped and cut short", () => {
  expect(quote('a\n\u001b[2J')).toBe('"a\\n\\u001b[2J"');
  for (const long of ['a'.repeat(9999), Array(9999).fill(1)]) expect(quote(long).length).toBeLessThanOrEqual(202);
  expect(formatPath('data', ['a'.repeat(9999)]).length).toBeLessThan(300);
});

test('a path is written as code would write it', () => {
  expect(formatPath('data', ['items', 2, '$id', 'a.b', '2', ''])).toBe('data.items[2].$id["a.b"]["2"][""]');
});
