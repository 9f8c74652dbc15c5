import { everyBlock } from './blocks.js';
import type { Params } from './shape.js';

const CHARS_PER_TOKEN = 4;
/** An image is scaled down to about this many, however many bytes it has. */
const IMAGE_TOKENS = 1600;

export const tokensIn = (chars: number): number => Math.max(1, Math.ceil(chars / CHARS_PER_TOKEN));

export function inputTokens(params: Params): number {
  let chars = params.tools.length > 0 ? JSON.stringify(params.tools).length : 0;
  for (const { block } of everyBlock(params)) {
    if (block.type === 'image') chars += IMAGE_TOKENS * CHARS_PER_TOKEN;
    else if (block.type !== 'tool_result') chars += (block.text ?? block.thinking ?? JSON.stringify(block)).length;
  }
  return tokensIn(chars);
}
