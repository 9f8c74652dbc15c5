import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '../src/index.js';
import { check } from './check.js';

const MARK = '[secret KEY]';
const textOf = (letters: string, minLength = 0) => fc.string({ unit: fc.constantFrom(...letters), minLength });
/** Its ends are letters that the text around it lacks, so it is there exactly where it was put. */
const anySecret = textOf('xy"\\/ \n$&é😀', 6).map((middle) => `Q${middle}Z`);
const anyText = textOf('xy"\\/ \n{}:,');

test("a secret is replaced wherever it is in a string, as it is or in JSON's or a URL's escapes, and nothing else is", () => {
  check(
    fc.property(anySecret, anyText, anyText, (secret, before, after) => {
      const holding = (text: string, inUrl: string) => ({
        list: [before + text + after, 1, null, before],
        [before + text]: { nested: JSON.stringify({ text }) },
        url: `?key=${inUrl}&${after}`,
      });
      const redactor = new Redactor({ KEY: secret, UNSET: undefined });
      const json = JSON.stringify(holding(secret, encodeURIComponent(secret)));
      const clean = redactor.json(json);
      expect(JSON.parse(clean)).toEqual(holding(MARK, MARK));
      expect([redactor.foundIn(json), redactor.foundIn(clean)]).toEqual(['KEY', undefined]);
      expect(redactor.text(before + secret + after)).toBe(before + MARK + after);
    }),
  );
});

test('JSON with only a part of a secret is left as it is', () => {
  check(
    fc.property(anySecret, fc.jsonValue(), (secret, value) => {
      const json = JSON.stringify([value, secret.slice(1), secret.slice(0, -1)]);
      expect(new Redactor({ KEY: secret }).json(json)).toBe(json);
    }),
  );
});

test('a secret that holds another is replaced whole', () => {
  const redactor = new Redactor({ PASSWORD: 'made-up-1', URL: 'db://me:made-up-1@host' });
  expect(redactor.text('db://me:made-up-1@host and made-up-1')).toBe('[secret URL] and [secret PASSWORD]');
  expect(redactor.foundIn('["db://me:made-up-1@host"]')).toBe('URL');
});
