import { everyBlock, turnsOf } from './blocks.js';
import type { Params } from './shape.js';

const ROLE_OF_BLOCK: Record<string, string | undefined> = {
  tool_use: 'assistant',
  thinking: 'assistant',
  redacted_thinking: 'assistant',
  tool_result: 'user',
  image: 'user',
};

/** How each format's first bytes read in base64. */
const IMAGE_OPENINGS = { 'image/png': 'iVBORw', 'image/jpeg': '/9j/', 'image/gif': 'R0lGOD', 'image/webp': 'UklGR' };

export function* emptyContent(params: Params): Generator<string> {
  const { messages } = params;
  for (const [index, { role, content }] of messages.entries()) {
    if (content.length > 0 || (role === 'assistant' && index === messages.length - 1)) continue;
    yield `messages.${index}: all messages must have non-empty content except for the optional final assistant message`;
  }
  for (const { block, path } of everyBlock(params)) {
    if (block.type === 'text' && !/\S/.test(block.text)) {
      yield `${path}: text content blocks must ${block.text ? 'contain non-whitespace text' : 'be non-empty'}`;
    }
    if (block.type === 'tool_result' && block.is_error && block.content.length === 0) {
      yield `${path}: content cannot be empty if \`is_error\` is true`;
    }
  }
}

export function* misplacedBlocks(params: Params): Generator<string> {
  for (const { role, blocks } of turnsOf(params)) {
    for (const { block, path } of blocks) {
      const wanted = ROLE_OF_BLOCK[block.type] ?? role;
      if (wanted !== role) yield `${path}: \`${block.type}\` blocks can only be in \`${wanted}\` messages`;
    }
  }
}

export function* trailingWhitespace({ messages }: Params): Generator<string> {
  const last = messages.at(-1);
  const block = last?.role === 'assistant' ? last.content.at(-1) : undefined;
  if (block?.type === 'text' && block.text !== block.text.trimEnd()) {
    yield 'messages: final assistant content cannot end with trailing whitespace';
  }
}

export function* mislabelledImages(params: Params): Generator<string> {
  for (const { block, path } of everyBlock(params)) {
    if (block.type !== 'image' || block.source.type !== 'base64') continue;
    const { data, media_type: given } = block.source;
    const [found = given] = Object.entries(IMAGE_OPENINGS).find(([, opening]) => data.startsWith(opening)) ?? [];
    if (found !== given) yield `${path}.source: the media type is ${given}, but the image appears to be ${found}`;
  }
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value !== 'object' || value === null) return true;
  return Object.entries(value).every(([key, inner]) => key.isWellFormed() && isWellFormed(inner));
}

export function* loneSurrogates(params: Params): Generator<string> {
  for (const [field, value] of Object.entries(params)) {
    if (!isWellFormed(value)) yield `The request body is not valid JSON: a string in ${field} has a lone surrogate`;
  }
}
