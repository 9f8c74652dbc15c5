// Between Troupe's requests and responses and the SDK's.
import type Anthropic from '@anthropic-ai/sdk';
import { APIError } from '@anthropic-ai/sdk';
import { transformJSONSchema } from '@anthropic-ai/sdk/lib/transform-json-schema';
import { messageOf } from '@troupe/core';
import { type Block, type JsonSchema, textBlock } from '../content.js';
import type { Tokens } from '../rules/prices.js';
import type { Failure } from '../rules/retries.js';
import type { ModelRequest } from './protocol.js';

const CACHE = { type: 'ephemeral' } as const;

const hasRecord = (schema: unknown): boolean =>
  typeof schema === 'object' &&
  schema !== null &&
  (('propertyNames' in schema && Reflect.get(schema, 'type') === 'object') || Object.values(schema).some(hasRecord));

/** The API takes only objects with fixed fields. The SDK would make a record one with none, and the answer `{}`. */
function outputFormatOf(schema: JsonSchema): JsonSchema {
  if (hasRecord(schema)) throw new Error('it has a z.record. Use a z.object, or an array of { key, value }');
  return transformJSONSchema(schema);
}

/** One mark caches the tools and instructions for all of an agent's conversations, and one moves along with each. */
export function paramsOf(request: ModelRequest): Anthropic.MessageStreamParams {
  const { model, system, tools, messages, maxTokens, thinking, outputSchema, caches } = request;
  return {
    model,
    max_tokens: maxTokens,
    system: [{ type: 'text', text: system, ...(caches && { cache_control: CACHE }) }],
    messages,
    ...(caches && { cache_control: CACHE }),
    ...(tools.length > 0 && { tools }),
    ...(thinking && { thinking }),
    ...(outputSchema && {
      output_config: { format: { type: 'json_schema', schema: outputFormatOf(outputSchema) } },
    }),
  };
}

export const tokensOf = (usage: Anthropic.Usage): Tokens => ({
  input: usage.input_tokens ?? 0,
  output: usage.output_tokens ?? 0,
  cacheRead: usage.cache_read_input_tokens ?? 0,
  cacheWrite: usage.cache_creation_input_tokens ?? 0,
});

function wellFormed(value: unknown): unknown {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(wellFormed);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key.toWellFormed(), wellFormed(inner)]));
}

export function charsOf(delta: Anthropic.RawContentBlockDelta): number {
  if (delta.type === 'text_delta') return delta.text.length;
  if (delta.type === 'thinking_delta') return delta.thinking.length;
  return delta.type === 'input_json_delta' ? delta.partial_json.length : 0;
}

/** Troupe offers no server tools, so no other kind of block can come. */
export function blocksOf(block: Anthropic.ContentBlock): Block[] {
  switch (block.type) {
    case 'text':
      return [textBlock(block.text)];
    case 'tool_use':
      return [{ type: 'tool_use', id: block.id, name: block.name, input: wellFormed(block.input ?? {}) }];
    case 'thinking':
    case 'redacted_thinking':
      return [block];
    default:
      return [];
  }
}

export function failureOf(error: unknown): Failure {
  const answer: Partial<APIError> = error instanceof APIError ? error : {};
  const { status, type, errorCode, requestID, headers, apiMessage } = answer;
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  return {
    status,
    type: type ?? undefined,
    code: errorCode ?? undefined,
    requestId: requestID ?? undefined,
    message: apiMessage ?? messageOf(root),
    header: (name) => headers?.get(name),
  };
}

/** Why the model refused, if the API says. */
export function refusalOf({ stop_details: details }: Anthropic.Message): string | undefined {
  return (
    [details?.category, details?.explanation?.slice(0, 1000)].filter(Boolean).join(': ').toWellFormed() || undefined
  );
}
