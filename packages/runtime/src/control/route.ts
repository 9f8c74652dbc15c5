import { conform, type Untyped } from '@troupe/core';
import * as z from 'zod';

/** A route, given what it works on and the request's query or body. */
export interface Route<Source> {
  (source: Source, given: unknown): unknown;
  /** The fields of that query or body. */
  readonly shape: z.ZodRawShape;
}

export function route<Source, Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (source: Source, input: z.output<z.ZodObject<Shape>>) => unknown,
): Route<Source> {
  const schema = z.strictObject(shape);
  const about = { code: 'INVALID_OPTIONS', subject: 'The request', root: 'request' } as const;
  const serve = (source: Source, given: unknown) => run(source, conform(schema, given, about) as Untyped);
  return Object.assign(serve, { shape });
}

/** A whole number in a query. */
export const count = (max = Number.MAX_SAFE_INTEGER) =>
  z.string().regex(/^\d+$/, 'expected a whole number').transform(Number).pipe(z.int().max(max)).optional();

export const text = z.string().optional();

/** How long a page may wait for something to put in it. */
export const waitMs = count(60_000);
