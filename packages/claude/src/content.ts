// What a conversation is made of, in the shapes of Anthropic's Messages API.

export const IMAGE_TYPES = ['image/jpeg', 'image/png', 'image/gif', 'image/webp'] as const;

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  source: { type: 'base64'; media_type: (typeof IMAGE_TYPES)[number]; data: string };
}

export interface ToolUseBlock {
  type: 'tool_use';
  id: string;
  name: string;
  input: unknown;
}

export interface ToolResultBlock {
  type: 'tool_result';
  tool_use_id: string;
  content: string | (TextBlock | ImageBlock)[];
  is_error?: true;
}

export type ThinkingBlock =
  { type: 'thinking'; thinking: string; signature: string } | { type: 'redacted_thinking'; data: string };

export type Block = TextBlock | ImageBlock | ToolUseBlock | ToolResultBlock | ThinkingBlock;

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

/** What a tool gave back, before it is marked with its source. */
export interface ToolResult {
  text: string;
  images?: ImageBlock[];
  failed?: true;
}

export type JsonSchema = Record<string, unknown>;

/** A tool as the model is told of it. */
export interface ToolOffer {
  name: string;
  description: string;
  input_schema: JsonSchema & { type: 'object' };
}

export const textBlock = (text: string): TextBlock => ({ type: 'text', text: text.toWellFormed() });

export const isThinking = ({ type }: Block): boolean => type === 'thinking' || type === 'redacted_thinking';

export const isToolUse = (block: Block): block is ToolUseBlock => block.type === 'tool_use';

export const textOf = (content: readonly Block[]): string =>
  content.map((block) => (block.type === 'text' ? block.text : '')).join('');
