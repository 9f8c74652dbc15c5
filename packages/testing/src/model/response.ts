import { conform, MAX_TIMER_MS } from '@troupe/core';
import * as z from 'zod';

/** What the model does in answer to one request. With no text, thinking or calls, the content is empty. */
export interface FullResponse {
  text?: string;
  thinking?: string;
  calls?: readonly { name: string; input?: unknown }[];
  /** How long to wait before the response begins, in real time. */
  delayMs?: number;
  /** The default is `tool_use` if there are calls, or else `end_turn`. `max_tokens` cuts the last call in half. */
  stopReason?: string;
  /** The default for `input` and `output` is a token for every four characters. */
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number };
  /** Answer with this HTTP error. The default `type` is the one that the API gives that status. */
  error?: { status: number; type?: string; message?: string; headers?: Record<string, string | number> };
  /** Send part of the response, and then nothing more, an `overloaded_error`, or the end of the connection. */
  breakOff?: 'silence' | 'overloaded' | 'disconnect';
}

/** A string stands for `{ text }`. */
export type ModelResponse = string | FullResponse;

const count = z.int().nonnegative().optional();

const responseSchema = z.strictObject({
  text: z.string().optional(),
  thinking: z.string().optional(),
  calls: z.array(z.strictObject({ name: z.string(), input: z.unknown().optional() })).optional(),
  delayMs: z.number().nonnegative().max(MAX_TIMER_MS).optional(),
  stopReason: z.string().optional(),
  usage: z.strictObject({ input: count, output: count, cacheRead: count, cacheWrite: count }).optional(),
  error: z
    .strictObject({
      status: z.int().min(400).max(599),
      type: z.string().optional(),
      message: z.string().optional(),
      headers: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
    })
    .optional(),
  breakOff: z.enum(['silence', 'overloaded', 'disconnect']).optional(),
});

export function readResponse(given: unknown, subject: string): FullResponse {
  if (typeof given === 'string') return { text: given };
  return conform(responseSchema, given, { code: 'INVALID_OPTIONS', subject, root: 'response' });
}
