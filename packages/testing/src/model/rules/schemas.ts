// What the API asks of the JSON Schemas in a request.
import type { Untyped } from '@troupe/core';
import type { Params } from './shape.js';

const NOT_FOR_OUTPUT = [
  'oneOf',
  'not',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'maxItems',
];

/** The schema and all within it. */
function* everySchema(schema: Untyped): Generator<Untyped> {
  if (typeof schema !== 'object' || schema === null) return;
  yield schema;
  const { properties, $defs, definitions, items, prefixItems, additionalProperties, oneOf, anyOf, allOf } = schema;
  const named = [properties, $defs, definitions].flatMap((byName) => Object.values(byName ?? {}));
  for (const inner of [named, items, prefixItems, additionalProperties, oneOf, anyOf, allOf].flat()) {
    yield* everySchema(inner);
  }
}

const isOutdated = ({ items, required, exclusiveMinimum, exclusiveMaximum }: Untyped): boolean =>
  Array.isArray(items) || [required, exclusiveMinimum, exclusiveMaximum].some((value) => typeof value === 'boolean');

export function* outdatedToolSchemas({ tools }: Params): Generator<string> {
  for (const [index, { input_schema: schema }] of tools.entries()) {
    if ([...everySchema(schema)].some(isOutdated))
      yield `tools.${index}.input_schema: it must match JSON Schema draft 2020-12`;
  }
}

/** `above` holds the references that have led here. */
function isRecursive(root: Untyped, { $defs, definitions, ...schema }: Untyped, above: readonly string[]): boolean {
  return [...everySchema(schema)].some(({ $ref }) => {
    if (typeof $ref !== 'string') return false;
    const target = $ref
      .split('/')
      .slice(1)
      .reduce((within, key) => within?.[key], root);
    return above.includes($ref) || isRecursive(root, target ?? {}, [...above, $ref]);
  });
}

export function* unsupportedOutput({ output_config: config }: Params): Generator<string> {
  const root = config?.format?.schema;
  const path = 'output_config.format.schema';
  for (const schema of everySchema(root)) {
    for (const keyword of NOT_FOR_OUTPUT) if (keyword in schema) yield `${path}: '${keyword}' is not supported`;
    if (schema.minItems > 1) yield `${path}: 'minItems' can only be 0 or 1`;
    if (schema.type === 'object' && schema.additionalProperties !== false) {
      yield `${path}: an object must set 'additionalProperties' to false`;
    }
  }
  if (root && isRecursive(root, root, [])) yield `${path}: recursive schemas are not supported`;
}
