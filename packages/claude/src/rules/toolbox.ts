// The tools that an agent's model is offered, and what each name stands for.
import { createHash } from 'node:crypto';
import { type EventNames, type Permission, permits, type Role } from '@troupe/core';
import type { ZodType } from 'zod';
import * as z from 'zod';
import type { JsonSchema, ToolOffer } from '../content.js';
import type { Traits } from '../define/spec.js';
import type { McpTool } from '../gateway/mcp/server.js';
import { BOARD_TOOLS, type BoardTool, subTeamTool } from './board-tools.js';
import { type Described, described } from './tool-schema.js';

export const TOOL_NAME = /^[a-zA-Z0-9_-]{1,64}$/;

export type Target =
  | { kind: 'own'; name: string }
  /** A tool's input is an object, so other data is `wrapped` in one. `as` is the team's name for a guest's type. */
  | { kind: 'publish'; type: string; wrapped: boolean; as?: string }
  | { kind: 'list' | 'send' | 'ask' }
  | { kind: 'board'; name: string }
  | { kind: 'mcp'; server: string; tool: string; idempotent: boolean };

export type Toolbox = Map<string, { offer: ToolOffer; target: Target }>;

export const teammateInput = z.object({
  to: z.string().describe("The teammate's name."),
  text: z.string().describe('What you have to say.'),
});

const TEAMMATE_TOOLS = [
  ['list', 'list_teammates', 'Lists the other agents in your team, with what each is for.', z.object({})],
  ['send', 'send_message', 'Sends one teammate a message, and does not wait for an answer.', teammateInput],
  ['ask', 'ask_teammate', 'Asks one teammate something, and waits for the answer.', teammateInput],
] as const;

export function jsonSchemaOf(schema: ZodType): JsonSchema {
  const { $schema, ...rest } = schema.toJSONSchema({ io: 'input', unrepresentable: 'any' });
  return rest;
}

/** A name that the API takes and no other tool has. A changed one ends in a hash, so that it is always the same. */
function freeName(wanted: string, taken: Toolbox): string {
  const plain = wanted.replace(/[^a-zA-Z0-9_-]/g, '_');
  let name = plain;
  for (let tries = 0; !TOOL_NAME.test(name) || taken.has(name); tries++) {
    name = `${plain.slice(0, 55)}_${createHash('sha256').update(`${wanted}${tries}`).digest('hex').slice(0, 8)}`;
  }
  return name;
}

function add(box: Toolbox, wanted: string, { description, inputSchema }: Described, target: Target): void {
  const name = freeName(wanted, box);
  const offer = {
    name,
    description: description.toWellFormed(),
    input_schema: { ...inputSchema, type: 'object' as const },
  };
  box.set(name, { offer, target });
}

/** All but the tools of MCP servers. The agent's own come first, so they keep their names. */
export function fixedTools(traits: Traits, board: boolean): Toolbox {
  const { tools, publishes, teammates } = traits;
  const box: Toolbox = new Map();
  for (const [name, { description, input = z.object({}) }] of Object.entries(tools)) {
    add(box, name, described(description, jsonSchemaOf(input)), { kind: 'own', name });
  }
  for (const [type, data] of Object.entries(publishes)) {
    const schema = jsonSchemaOf(data);
    const wrapped = schema.type !== 'object';
    const description = `Publishes the event "${type}" to all in the team who subscribe to it. ${data.description ?? ''}`;
    const input = wrapped ? jsonSchemaOf(z.object({ data })) : schema;
    add(box, `publish_${type}`, described(description.trim(), input), { kind: 'publish', type, wrapped });
  }
  for (const [kind, name, description, input] of teammates ? TEAMMATE_TOOLS : []) {
    add(box, name, described(description, jsonSchemaOf(input)), { kind });
  }
  for (const { name, description, input } of board ? boardToolsOf(traits) : []) {
    add(box, name, described(description, jsonSchemaOf(input)), { kind: 'board', name });
  }
  return box;
}

/** The tools of a guest whose events are mapped. They keep their names, and its role goes by the team's. */
export function withTeamNames(box: Toolbox, names: EventNames): Toolbox {
  const mapped = (target: Target) =>
    target.kind === 'publish' ? { ...target, as: names.toTeam(target.type) } : target;
  return new Map([...box].map(([name, { offer, target }]) => [name, { offer, target: mapped(target) }]));
}

const withHelpers = new WeakMap<Traits, readonly BoardTool[]>();

export function boardToolsOf(traits: Traits): readonly BoardTool[] {
  if (!traits.helpers?.length) return BOARD_TOOLS;
  const tools = withHelpers.get(traits) ?? [...BOARD_TOOLS, subTeamTool(traits.helpers)];
  withHelpers.set(traits, tools);
  return tools;
}

/** What a role needs for a tool, unless that depends on the input and is checked where the call arrives. */
export function needOf(target: Target): [Permission, string] | undefined {
  if (target.kind === 'own') return ['tools', target.name];
  if (target.kind === 'mcp') return ['tools', `${target.server}__${target.tool}`];
  return target.kind === 'publish' ? ['publishes', target.as ?? target.type] : undefined;
}

/** Whether an agent with this role could use the tool at all. With no role to go by, the team declares none. */
export function suits(target: Target, role: Role | undefined, traits: Traits): boolean {
  if (target.kind === 'board')
    return boardToolsOf(traits).some((tool) => tool.name === target.name && tool.suits(role));
  const need = needOf(target);
  if (!role || target.kind === 'list') return true;
  return need ? permits(role, ...need) : Boolean(role.contacts?.length);
}

export function withMcpTools(fixed: Toolbox, servers: readonly (readonly [string, readonly McpTool[]])[]): Toolbox {
  if (servers.length === 0) return fixed;
  const box = new Map(fixed);
  for (const [server, tools] of servers) {
    for (const { name: tool, idempotent, ...told } of tools) {
      add(box, `${server}__${tool}`, told, { kind: 'mcp', server, tool, idempotent });
    }
  }
  return box;
}

/** Whether a list of allowed tools has this one, by its own name or its MCP server's. No list allows all. */
export function allows(allowed: readonly string[] | undefined, name: string, target: Target): boolean {
  return !allowed || allowed.includes(name) || (target.kind === 'mcp' && allowed.includes(target.server));
}
