import { DEFAULT_TOOL_TIMEOUT_MS, type McpSpec, type Traits } from '../define/spec.js';
import type { Gateway } from '../gateway/link.js';
import type { McpAddress, McpServer } from '../gateway/mcp/server.js';
import { allows, fixedTools, type Toolbox, withMcpTools } from '../rules/toolbox.js';

const fixed = new WeakMap<Traits, Toolbox>();

export function serverOf(name: string, spec: McpSpec): McpServer {
  const { tools, approval, maxResultChars, timeoutMs = DEFAULT_TOOL_TIMEOUT_MS, ...address } = spec;
  return { name, timeoutMs, address: address as McpAddress };
}

/** The tools that the agent has now. A server that has been taken away is not even started. */
export async function toolboxOf(
  traits: Traits,
  allowed: readonly string[] | undefined,
  gateway: Gateway,
  signal: AbortSignal,
): Promise<Toolbox> {
  const own = fixed.get(traits) ?? fixedTools(traits);
  fixed.set(traits, own);
  const listings = Object.entries(traits.mcp)
    .filter(([name]) => !allowed || allowed.some((one) => one === name || one.startsWith(`${name}__`)))
    .map(async ([name, spec]) => {
      const tools = await gateway.mcpTools(serverOf(name, spec), signal);
      return [name, tools.filter((tool) => !spec.tools || spec.tools.includes(tool.name))] as const;
    });
  const all = withMcpTools(own, await Promise.all(listings));
  return allowed ? new Map([...all].filter(([name, { target }]) => allows(allowed, name, target))) : all;
}
