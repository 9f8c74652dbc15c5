import type { Untyped } from '@troupe/core';
import type { Block, Message, Params } from './rules/shape.js';

/** A request that has passed the checks. */
export interface ModelRequest {
  /** The agent that made it. A request for the summary of a conversation has none. */
  agent: string | undefined;
  model: string;
  system: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** Here content is always a list of blocks. */
  messages: Message[];
  /** The text blocks of the last user message, joined by newlines. */
  text: string;
  /** The results of tools in the last message. */
  results: { name: string; text: string; failed: boolean }[];
  /** The JSON as it was sent. */
  body: Untyped;
  /** Aborted when the connection ends before the response has. */
  signal: AbortSignal;
}

const INTRODUCTION = /^You are ("(?:[^"\\\p{Cc}]|\\["\\])*"), one agent in a team\./gmu;

const textOf = (blocks: readonly Block[] = []): string =>
  blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');

function resultsOf(messages: readonly Message[]): ModelRequest['results'] {
  const results = messages.at(-1)?.content.filter(({ type }) => type === 'tool_result') ?? [];
  if (results.length === 0) return [];
  const names = new Map(messages.flatMap(({ content }) => content.map(({ id, name }) => [id, name])));
  return results.map(({ tool_use_id: id, content, is_error: failed = false }) => ({
    name: names.get(id),
    text: textOf(content),
    failed,
  }));
}

export function describeRequest(params: Params, arrival: Pick<ModelRequest, 'body' | 'signal'>): ModelRequest {
  const { model, tools, messages } = params;
  const system = textOf(params.system);
  // The agent's instructions come first, and may say the same of someone else.
  const quoted = [...system.matchAll(INTRODUCTION)].at(-1)?.[1];
  return {
    agent: quoted && JSON.parse(quoted),
    model,
    system,
    tools: tools.map(({ name }) => name),
    messages,
    text: textOf(messages.findLast(({ role }) => role === 'user')?.content),
    results: resultsOf(messages),
    ...arrival,
  };
}
