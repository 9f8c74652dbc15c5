// A signature is a hash of a thinking block's text and of all that came before it. It needs no memory, so it still
// holds when a test reopens its team with a new scripted model.
import { createHash, type Hash } from 'node:crypto';
import { isThinking, turnsOf } from './blocks.js';
import type { Block, Params } from './shape.js';

/** Neither cache marks nor the order of keys are part of what the model reads. */
function canonical(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const fields = Object.entries(value).filter(([key]) => key !== 'cache_control');
  return Object.fromEntries(fields.sort(([one], [other]) => (one < other ? -1 : 1)));
}

const hashOfPreamble = ({ system, tools }: Params): Hash =>
  createHash('sha256').update(JSON.stringify([system, tools], canonical));

/** Earlier thinking is left out, so that it can be dropped. */
function absorb(hash: Hash, role: string, block: Block): void {
  if (isThinking(block)) return;
  const { citations, caller, ...read } = block;
  hash.update(JSON.stringify([role, read], canonical));
}

const signatureOf = (before: Hash, thinking: string): string => before.copy().update(thinking).digest('base64');

/** For thinking that opens the response to this request. */
export function sign(params: Params, thinking: string): string {
  const hash = hashOfPreamble(params);
  for (const { role, content } of params.messages) for (const block of content) absorb(hash, role, block);
  return signatureOf(hash, thinking);
}

export function* changedThinking(params: Params): Generator<string> {
  if (!params.messages.some(({ content }) => content.some(isThinking))) return;
  const hash = hashOfPreamble(params);
  for (const { role, blocks, path: turnPath } of turnsOf(params)) {
    for (const { block, path } of blocks) {
      if (block.type === 'redacted_thinking') yield `${path}: Invalid \`data\` in \`redacted_thinking\` block`;
      if (block.type === 'thinking' && block.signature !== signatureOf(hash, block.thinking)) {
        const why = 'The block has changed, or the system prompt, tools or messages before it have.';
        yield `${path}: Invalid \`signature\` in \`thinking\` block. ${why}`;
      }
      absorb(hash, role, block);
    }
    const last = blocks.at(-1)?.block;
    if (last && isThinking(last)) yield `${turnPath}: The final block in an assistant message cannot be \`thinking\`.`;
  }
}
