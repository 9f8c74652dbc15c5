import { expect, test } from 'vitest';
import { z } from 'zod';
import { conformData, schemaFor } from '../src/index.js';
import { refusal } from './check.js';

test("data comes out with its schema's defaults and transforms", () => {
  const schema = z.object({ days: z.number().default(14), title: z.string().trim() });
  expect(conformData(schema, 'lent', { title: ' Meg ' })).toEqual({ days: 14, title: 'Meg' });
});

test('a refusal names the event and the paths of the first five faults, and counts the rest', () => {
  const schema = z.object({ ratings: z.array(z.number()) });
  const { code, message, cause } = refusal(() => conformData(schema, 'rated', { ratings: [1, ...'abcdefg'] }));
  expect([code, cause]).toEqual(['INVALID_EVENT', expect.any(z.ZodError)]);
  expect(message).toMatch(/^The event "rated" is refused\. (data\.ratings\[[1-5]\]: [^;]+; ){5}and 2 more$/);
});

test.each([
  ['throws', z.string().transform((text) => JSON.parse(text))],
  ['is async', z.string().refine(async () => true)],
])('a schema that %s refuses the event too', (_how, schema) => {
  const { code, message } = refusal(() => conformData(schema, 'rated', '{'));
  expect([code, message]).toEqual(['INVALID_EVENT', expect.stringContaining('because its schema threw')]);
});

test('a type named like a method of every object has no schema', () => {
  const rated = z.number();
  expect(['rated', 'constructor', '__proto__'].map((type) => schemaFor({ rated }, type))).toEqual([
    rated,
    undefined,
    undefined,
  ]);
});
