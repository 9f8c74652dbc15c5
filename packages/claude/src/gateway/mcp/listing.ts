import type { Tool } from '@modelcontextprotocol/client';
import type { JsonSchema } from '../../content.js';
import type { McpTool } from './server.js';

const PROPERTY_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;

/** The API refuses a whole request for one property with a name such as `$filter`, so those are told in words. */
function withoutOddProperties(schema: Tool['inputSchema']): [schema: JsonSchema, words: string] {
  const all = Object.entries(schema.properties ?? {});
  const odd = all.filter(([name]) => !PROPERTY_NAME.test(name));
  if (odd.length === 0) return [schema, ''];
  const { additionalProperties, required = [], ...rest } = schema;
  const part = (properties: typeof all) => ({
    properties: Object.fromEntries(properties),
    required: required.filter((name) => properties.some(([known]) => known === name)),
  });
  return [
    { ...rest, ...part(all.filter((property) => !odd.includes(property))) },
    `\nIts input has more properties, as in this JSON Schema: ${JSON.stringify(part(odd))}`,
  ];
}

/** Each tool once, as it was first listed, without those that run only as tasks. */
export function offeredTools(listed: readonly Tool[]): McpTool[] {
  const byName = new Map<string, McpTool>();
  for (const { name, title, description, inputSchema, annotations, execution } of listed) {
    if (byName.has(name) || execution?.taskSupport === 'required') continue;
    const idempotent = annotations?.readOnlyHint === true || annotations?.idempotentHint === true;
    const [schema, words] = withoutOddProperties(inputSchema);
    byName.set(name, { name, description: (description ?? title ?? '') + words, inputSchema: schema, idempotent });
  }
  return [...byName.values()];
}
