import { type Turn, turnsOf } from './blocks.js';
import type { Params } from './shape.js';

const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const PROPERTY_KEY = /^[a-zA-Z0-9_.-]{1,64}$/;

export function* badTools({ tools }: Params): Generator<string> {
  const names = new Set<string>();
  for (const [index, { name, type, input_schema: schema }] of tools.entries()) {
    const path = `tools.${index}`;
    if (!TOOL_NAME.test(name)) yield `${path}.name: String should match pattern '${TOOL_NAME.source}'`;
    if (names.has(name)) yield `${path}.name: Tool names must be unique, and ${name} is not`;
    names.add(name);
    // The API's own tools have no schema.
    if (type && type !== 'custom') continue;
    if (schema?.type !== 'object') yield `${path}.input_schema.type: Input should be 'object'`;
    else if (schema.oneOf || schema.anyOf || schema.allOf) {
      yield `${path}.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level`;
    } else if (!Object.keys(schema.properties ?? {}).every((key) => PROPERTY_KEY.test(key))) {
      yield `${path}.input_schema.properties: Property keys should match pattern '${PROPERTY_KEY.source}'`;
    }
  }
}

const callsIn = (turn: Turn | undefined) => turn?.blocks.filter(({ block }) => block.type === 'tool_use') ?? [];

export function* repeatedCallIds(params: Params): Generator<string> {
  const ids = new Set<string>();
  for (const { block, path } of turnsOf(params).flatMap(callsIn)) {
    if (ids.has(block.id)) yield `${path}: \`tool_use\` ids must be unique`;
    ids.add(block.id);
  }
}

export function* unansweredCalls(params: Params): Generator<string> {
  const turns = turnsOf(params);
  for (const [index, turn] of turns.entries()) {
    const open = new Set(callsIn(turn).map(({ block }) => block.id));
    for (const { block } of turns[index + 1]?.blocks ?? []) {
      if (block.type !== 'tool_result') break;
      open.delete(block.tool_use_id);
    }
    if (open.size === 0) continue;
    const rule = 'Each `tool_use` block must have a corresponding `tool_result` block in the next message.';
    yield `${turn.path}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${[...open].join(', ')}. ${rule}`;
  }
}

export function* strayResults(params: Params): Generator<string> {
  const turns = turnsOf(params);
  for (const [index, { blocks }] of turns.entries()) {
    const called = new Set(callsIn(turns[index - 1]).map(({ block }) => block.id));
    const answered = new Set<string>();
    for (const { block, path } of blocks) {
      if (block.type !== 'tool_result') continue;
      const id = block.tool_use_id;
      const rule = 'Each `tool_result` block must have a corresponding `tool_use` block in the previous message.';
      if (!called.has(id)) yield `${path}: unexpected \`tool_use_id\` found in \`tool_result\` blocks: ${id}. ${rule}`;
      if (answered.has(id)) yield `${path}: each \`tool_use\` must have a single result, and ${id} has more`;
      answered.add(id);
    }
  }
}
