// The API refuses a whole request for one tool whose schema it does not take.
import * as z from 'zod';
import type { JsonSchema } from '../content.js';

const PROPERTY_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;

const typeName = z.enum(['array', 'boolean', 'integer', 'null', 'number', 'object', 'string']);
const inner: z.ZodType = z.lazy(() => z.union([z.boolean(), currentDraft]));
const list = z.array(inner).min(1);
const byName = z.record(z.string(), inner);

/** The API wants draft 2020-12. These are the keywords that older drafts write otherwise, and those that nest. */
const currentDraft = z
  .object({
    type: z.union([typeName, z.array(typeName)]),
    required: z.array(z.string()),
    exclusiveMinimum: z.number(),
    exclusiveMaximum: z.number(),
    items: inner,
    additionalProperties: inner,
    not: inner,
    prefixItems: list,
    oneOf: list,
    anyOf: list,
    allOf: list,
    properties: byName,
    patternProperties: byName,
    definitions: byName,
    $defs: byName,
  })
  .partial();

/** What the model is told of a tool. */
export interface Described {
  description: string;
  inputSchema: JsonSchema;
}

const isTaken = (schema: JsonSchema): boolean =>
  !(schema.oneOf || schema.anyOf || schema.allOf) &&
  Object.keys(schema.properties ?? {}).every((name) => PROPERTY_NAME.test(name)) &&
  currentDraft.safeParse(schema).success;

/** A schema that the API would refuse is told in words, and keeps only the properties that can stand alone. */
export function described(description: string, { $schema, ...schema }: JsonSchema): Described {
  if (isTaken(schema)) return { description, inputSchema: schema };
  const properties = Object.entries(schema.properties ?? {}).filter(
    ([name, property]) => isTaken({ properties: { [name]: property } }) && !JSON.stringify(property).includes('"$ref"'),
  );
  return {
    description: `${description}\nIts input must fit this JSON Schema: ${JSON.stringify(schema)}`,
    inputSchema: { type: 'object', properties: Object.fromEntries(properties) },
  };
}
