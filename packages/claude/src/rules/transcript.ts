// A transcript only grows. What the model is sent is worked out from it, and is valid whatever it holds.
import { type Block, isThinking, isToolUse, type Message } from '../content.js';

/** One entry of a conversation's transcript. `at` is its place there, from 1. */
export type TranscriptEntry = { at: number; time: number } & Said<unknown>;

/** An entry as it is stored. */
export type Entry = { at: number; time: number } & Said;

/** `basis` stands for the model, instructions and tools. */
export type Said<Stored = { basis: string }> =
  /** Events, a tool's result or a note, for the model. */
  | { kind: 'user'; content: Block[] }
  /** `tokens` is the size of the conversation up to here. */
  | ({ kind: 'assistant'; content: Block[]; model: string; tokens: number } & Stored)
  /** It takes the place of all before it. */
  | { kind: 'summary'; content: Block[] }
  /** A turn has failed, and the entries from `since` on are no longer sent. */
  | { kind: 'withdrawn'; since: number; reason: string }
  /** The API has refused the thinking before this, which is no longer sent. */
  | { kind: 'unbound' };

export function publicEntry(entry: Entry): TranscriptEntry {
  if (entry.kind !== 'assistant') return entry;
  const { basis, ...shown } = entry;
  return shown;
}

/** The entries that still count. */
export function standing(entries: readonly Entry[]): Entry[] {
  const kept: Entry[] = [];
  for (const entry of entries) {
    if (entry.kind === 'summary') kept.length = 0;
    if (entry.kind !== 'withdrawn') kept.push(entry);
    else while ((kept.at(-1)?.at ?? 0) >= entry.since) kept.pop();
  }
  return kept;
}

/** Results go first, in the order of their calls. */
function resultsFirst(content: Block[], before: Message | undefined): Block[] {
  const places = new Map(before?.content.filter(isToolUse).map(({ id }, place) => [id, place]));
  const placeOf = (block: Block) =>
    (block.type === 'tool_result' ? places.get(block.tool_use_id) : undefined) ?? places.size;
  return content.sort((one, other) => placeOf(one) - placeOf(other));
}

/** Thinking is bound to all that came before it, so it goes back only while none of that has changed. */
export function messagesOf(entries: readonly Entry[], basis: string): Message[] {
  const kept = standing(entries);
  const changedAt = kept.findLastIndex(
    (entry) => entry.kind === 'unbound' || (entry.kind === 'assistant' && entry.basis !== basis),
  );
  const messages: Message[] = [];
  for (const [index, entry] of kept.entries()) {
    if (!('content' in entry)) continue;
    const role = entry.kind === 'assistant' ? 'assistant' : 'user';
    const content = entry.content.filter((block) => index > changedAt || !isThinking(block));
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) messages.push({ role, content });
  }
  return messages.map(({ role, content }, index) => ({
    role,
    content: role === 'user' ? resultsFirst(content, messages[index - 1]) : content,
  }));
}

/** Fewer than in prose, since JSON and code take more tokens. */
export const CHARS_PER_TOKEN = 3;
/** An image is scaled down to about this many tokens, however many bytes it has. */
const IMAGE_CHARS = 1600 * CHARS_PER_TOKEN;

function charsOf(block: Block): number {
  if (block.type === 'image') return IMAGE_CHARS;
  if (block.type === 'text') return block.text.length;
  if (block.type !== 'tool_result') return JSON.stringify(block).length;
  const { content } = block;
  return typeof content === 'string' ? content.length : content.reduce((sum, inner) => sum + charsOf(inner), 0);
}

/** The size of the next request: what the API last counted, and a guess for the rest. */
export function estimateTokens(entries: readonly Entry[], preambleChars: number): number {
  let guessed = preambleChars / CHARS_PER_TOKEN;
  let counted = 0;
  for (const entry of standing(entries)) {
    if (!('content' in entry)) continue;
    const tokens = entry.content.reduce((sum, block) => sum + charsOf(block), 0) / CHARS_PER_TOKEN;
    guessed += tokens;
    counted = entry.kind === 'assistant' ? entry.tokens : counted + tokens;
  }
  return Math.ceil(Math.max(guessed, counted));
}
