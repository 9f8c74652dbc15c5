import type { Block, Message, Params } from './shape.js';

export interface Placed {
  block: Block;
  /** As the API's errors write it: `messages.2.content.0`. */
  path: string;
}

/** The API joins consecutive messages of one role. */
export interface Turn {
  role: Message['role'];
  path: string;
  blocks: Placed[];
}

const placed = (blocks: readonly Block[], under: string): Placed[] =>
  blocks.map((block, index) => ({ block, path: `${under}.${index}` }));

export function turnsOf({ messages }: Params): Turn[] {
  const turns: Turn[] = [];
  for (const [index, { role, content }] of messages.entries()) {
    const path = `messages.${index}`;
    const blocks = placed(content, `${path}.content`);
    const last = turns.at(-1);
    if (last?.role === role) last.blocks.push(...blocks);
    else turns.push({ role, path, blocks });
  }
  return turns;
}

/** Those of the system prompt, of the messages, and inside the results of tools. */
export function* everyBlock({ system, messages }: Params): Generator<Placed> {
  yield* placed(system, 'system');
  for (const [index, { content }] of messages.entries()) {
    for (const outer of placed(content, `messages.${index}.content`)) {
      yield outer;
      if (outer.block.type === 'tool_result') yield* placed(outer.block.content, `${outer.path}.content`);
    }
  }
}

export const isThinking = ({ type }: Block): boolean => type === 'thinking' || type === 'redacted_thinking';
