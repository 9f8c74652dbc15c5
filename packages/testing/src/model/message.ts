// A response in the API's shapes: as one message, and as the events that stream it.
import { randomUUID } from 'node:crypto';
import type { FullResponse } from './response.js';
import type { Accepted } from './rules/check.js';
import type { Block } from './rules/shape.js';
import { sign } from './rules/thinking.js';
import { tokensIn } from './rules/tokens.js';

const DELTAS_PER_BLOCK = 4;

export interface StreamEvent {
  type: string;
  [field: string]: unknown;
}

/** One block: as it ends up, as it opens, and what comes between. */
interface Streamed {
  whole: Block;
  opening: Block;
  deltas: StreamEvent[];
}

export const newId = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`;

function deltasOf(type: string, field: string, text: string): StreamEvent[] {
  const characters = [...text];
  const size = Math.ceil(characters.length / DELTAS_PER_BLOCK);
  const deltas: StreamEvent[] = [];
  for (let at = 0; at < characters.length; at += size) {
    deltas.push({ type, [field]: characters.slice(at, at + size).join('') });
  }
  return deltas;
}

function* blocksOf(
  { thinking, text, calls = [], stopReason }: FullResponse,
  { params }: Accepted,
): Generator<Streamed> {
  if (thinking !== undefined) {
    const signature = sign(params, thinking);
    yield {
      whole: { type: 'thinking', thinking, signature },
      opening: { type: 'thinking', thinking: '', signature: '' },
      deltas: [...deltasOf('thinking_delta', 'thinking', thinking), { type: 'signature_delta', signature }],
    };
  }
  if (text !== undefined) {
    const opening = { type: 'text', text: '', citations: null };
    yield { whole: { ...opening, text }, opening, deltas: deltasOf('text_delta', 'text', text) };
  }
  for (const [index, { name, input = {} }] of calls.entries()) {
    const opening = { type: 'tool_use', id: newId('toolu'), name, input: {}, caller: { type: 'direct' } };
    const json = JSON.stringify(input);
    const cut = stopReason === 'max_tokens' && index === calls.length - 1;
    const deltas = deltasOf('input_json_delta', 'partial_json', cut ? json.slice(0, json.length / 2) : json);
    yield { whole: cut ? opening : { ...opening, input }, opening, deltas };
  }
}

export function compose(response: FullResponse, accepted: Accepted): { message: object; events: StreamEvent[] } {
  const { text = '', thinking = '', calls = [], usage: given } = response;
  const blocks = [...blocksOf(response, accepted)];
  const chars = text.length + thinking.length + (calls.length > 0 ? JSON.stringify(calls).length : 0);
  const usage = {
    input_tokens: given?.input ?? accepted.tokens,
    output_tokens: given?.output ?? tokensIn(chars),
    cache_read_input_tokens: given?.cacheRead ?? 0,
    cache_creation_input_tokens: given?.cacheWrite ?? 0,
  };
  const head = { id: newId('msg'), type: 'message', role: 'assistant', model: accepted.params.model };
  const stopReason = response.stopReason ?? (calls.length > 0 ? 'tool_use' : 'end_turn');
  const ending = { stop_reason: stopReason, stop_sequence: null, stop_details: null };
  const usageSoFar = { ...usage, output_tokens: Math.min(1, usage.output_tokens) };
  return {
    message: { ...head, ...ending, content: blocks.map(({ whole }) => whole), usage },
    events: [
      { type: 'message_start', message: { ...head, ...ending, stop_reason: null, content: [], usage: usageSoFar } },
      { type: 'ping' },
      ...blocks.flatMap(({ opening, deltas }, index) => [
        { type: 'content_block_start', index, content_block: opening },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: ending, usage },
      { type: 'message_stop' },
    ],
  };
}

/** Up to the middle of the last block. */
export function brokenOff(events: readonly StreamEvent[]): StreamEvent[] {
  const placeOf = (wanted: string) => events.findLastIndex(({ type }) => type === wanted);
  const opened = placeOf('content_block_start');
  const end = opened < 0 ? placeOf('message_delta') : Math.ceil((opened + 1 + placeOf('content_block_stop')) / 2);
  return events.slice(0, end);
}
