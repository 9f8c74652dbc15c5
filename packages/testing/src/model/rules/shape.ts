// The fields of a request to the Messages API. What must hold between them is in the other rules.
import type { Untyped } from '@troupe/core';
import * as z from 'zod';

/** A content block, as the API has it. */
export interface Block {
  type: string;
  [field: string]: Untyped;
}

export interface Message {
  role: 'user' | 'assistant' | 'system';
  content: Block[];
}

/** A request whose shape is right, with each string that is shorthand for a text block written out. */
export interface Params {
  model: string;
  max_tokens: number;
  system: Block[];
  tools: { name: string; [field: string]: Untyped }[];
  messages: Message[];
  [field: string]: Untyped;
}

/** Yields what is wrong with a request. Only the first is asked for. */
export type Rule = (params: Params) => Iterable<string>;

/** The types of block that Troupe never sends, which are let through unchecked. */
const FOREIGN_BLOCKS = [
  'document',
  'search_result',
  'server_tool_use',
  'web_search_tool_result',
  'web_fetch_tool_result',
  'code_execution_tool_result',
  'bash_code_execution_tool_result',
  'text_editor_code_execution_tool_result',
  'tool_search_tool_result',
  'container_upload',
  'tool_reference',
  'browser_state',
] as const;

const anything = z.unknown().optional();
const fraction = z.number().min(0).max(1).optional();
const cache_control = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() }).nullish();
const id = z.string().regex(/^[\w-]+$/, "String should match pattern '^[a-zA-Z0-9_-]+$'");

const blocks = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((given) => {
    if (typeof given !== 'string') return given;
    return given === '' ? [] : [{ type: 'text', text: given }];
  }, z.array(item));

const text = z.strictObject({ type: z.literal('text'), text: z.string(), citations: anything, cache_control });
const foreign = z.looseObject({ type: z.enum(FOREIGN_BLOCKS) });
const image = z.looseObject({
  type: z.literal('image'),
  source: z.discriminatedUnion('type', [
    z.strictObject({
      type: z.literal('base64'),
      media_type: z.enum(['image/jpeg', 'image/png', 'image/gif', 'image/webp']),
      data: z
        .string()
        .min(1, 'image cannot be empty')
        .refine((data) => data.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(data.replace(/==?$/, '')), 'invalid base64'),
    }),
    z.looseObject({ type: z.enum(['url', 'file']) }),
  ]),
  cache_control,
});

const block = z.discriminatedUnion('type', [
  text,
  image,
  foreign,
  z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() }),
  z.strictObject({ type: z.literal('redacted_thinking'), data: z.string() }),
  z.strictObject({
    type: z.literal('tool_use'),
    id,
    name: z.string().min(1),
    input: z.record(z.string(), z.unknown(), 'Input should be a valid dictionary'),
    caller: anything,
    toolset_name: anything,
    cache_control,
  }),
  z.strictObject({
    type: z.literal('tool_result'),
    tool_use_id: id,
    content: blocks(z.discriminatedUnion('type', [text, image, foreign])).default([]),
    is_error: z.boolean().optional(),
    status: anything,
    toolset_name: anything,
    cache_control,
  }),
]);

const request = z.strictObject({
  model: z.string().min(1),
  max_tokens: z.int().nonnegative(),
  messages: z
    .array(z.strictObject({ role: z.enum(['user', 'assistant', 'system']), content: blocks(block) }))
    .min(1, 'at least one message is required')
    .max(100_000),
  system: blocks(text).default([]),
  tools: z.array(z.looseObject({ name: z.string(), description: z.string().optional(), cache_control })).default([]),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'any', 'tool', 'none']) }).optional(),
  thinking: z.looseObject({ type: z.enum(['enabled', 'disabled', 'adaptive', 'between_tools']) }).optional(),
  stream: z.boolean().optional(),
  stop_sequences: z.array(z.string().regex(/\S/, 'each stop sequence must contain non-whitespace')).optional(),
  temperature: fraction,
  top_p: fraction,
  top_k: z.int().nonnegative().optional(),
  cache_control,
  container: anything,
  diagnostics: anything,
  inference_geo: anything,
  metadata: anything,
  output_config: anything,
  service_tier: anything,
  speed: anything,
});

export function readShape(body: unknown): { params: Params } | { refusal: string } {
  const { data, error } = request.safeParse(body);
  if (data) return { params: data };
  const [issue] = error.issues as [z.core.$ZodIssue];
  return { refusal: `${issue.path.join('.') || 'body'}: ${issue.message}` };
}
