// Messages in the shape that the GenAI conventions give them.
import type { Block, Message } from '../content.js';

/** Each request holds the whole conversation, so spans that did the same would grow with the square of its length. */
const MAX_MESSAGES = 20;

const FINISH_REASONS: Record<string, string> = {
  end_turn: 'stop',
  stop_sequence: 'stop',
  tool_use: 'tool_call',
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  refusal: 'content_filter',
};

function partOf(block: Block): object {
  switch (block.type) {
    case 'text':
      return { type: 'text', content: block.text };
    case 'tool_use':
      return { type: 'tool_call', id: block.id, name: block.name, arguments: block.input };
    case 'tool_result': {
      const response = typeof block.content === 'string' ? block.content : block.content.map(partOf);
      return { type: 'tool_call_response', id: block.tool_use_id, response };
    }
    case 'thinking':
      return { type: 'reasoning', content: block.thinking };
    default:
      return { type: block.type };
  }
}

export const inputOf = (messages: readonly Message[]): object[] =>
  messages.slice(-MAX_MESSAGES).map(({ role, content }) => ({ role, parts: content.map(partOf) }));

export const outputOf = (content: readonly Block[], stopReason: string | null): object[] => [
  {
    role: 'assistant',
    parts: content.map(partOf),
    finish_reason: FINISH_REASONS[stopReason ?? ''] ?? stopReason ?? 'error',
  },
];
