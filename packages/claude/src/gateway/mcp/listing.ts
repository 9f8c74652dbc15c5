import type { Tool } from '@modelcontextprotocol/client';
import { described } from '../../rules/tool-schema.js';
import type { McpTool } from './server.js';

/** Each tool once, as it was first listed, without those that run only as tasks. */
export function offeredTools(listed: readonly Tool[]): McpTool[] {
  const byName = new Map<string, McpTool>();
  for (const { name, title, description, inputSchema, annotations, execution } of listed) {
    if (byName.has(name) || execution?.taskSupport === 'required') continue;
    const idempotent = annotations?.readOnlyHint === true || annotations?.idempotentHint === true;
    byName.set(name, { name, ...described(description || title || name, inputSchema), idempotent });
  }
  return [...byName.values()];
}
