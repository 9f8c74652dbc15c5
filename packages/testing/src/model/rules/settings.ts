import { everyBlock } from './blocks.js';
import type { Params } from './shape.js';

const MAX_CACHE_MARKS = 4;
const MIN_THINKING_TOKENS = 1024;

export function* clashingSettings(params: Params): Generator<string> {
  const { temperature, top_p: topP, tool_choice: choice, thinking, tools, max_tokens: maxTokens } = params;
  if (temperature !== undefined && topP !== undefined) yield '`temperature` and `top_p` cannot both be specified';
  if (choice?.type === 'tool' && !tools.some(({ name }) => name === choice.name)) {
    yield `tool_choice: Tool '${choice.name}' not found in provided tools`;
  }
  if (thinking?.type !== 'enabled') return;
  if (!(thinking.budget_tokens >= MIN_THINKING_TOKENS)) {
    yield `thinking.budget_tokens: Input should be greater than or equal to ${MIN_THINKING_TOKENS}`;
  }
  if (thinking.budget_tokens >= maxTokens) yield '`max_tokens` must be greater than `thinking.budget_tokens`';
  if ((temperature ?? 1) !== 1) yield '`temperature` may only be set to 1 when thinking is enabled';
  if (choice?.type === 'tool' || choice?.type === 'any')
    yield 'Thinking may not be enabled when tool_choice forces tool use';
}

export function* tooManyCacheMarks(params: Params): Generator<string> {
  const places = [params, ...params.tools, ...Array.from(everyBlock(params), ({ block }) => block)];
  const marks = places.filter((place) => place.cache_control).length;
  if (marks <= MAX_CACHE_MARKS) return;
  yield `A maximum of ${MAX_CACHE_MARKS} blocks with cache_control may be provided. Found ${marks}.`;
}
