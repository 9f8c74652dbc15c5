import type { Attributes } from '@troupe/core';
import type { Target } from '../rules/toolbox.js';

/** The name and attributes of a tool's span. A call with no `target` names a tool that the model has made up. */
export function toolSpan({ id, name, target }: { id: string; name: string; target?: Target }): {
  name: string;
  attributes: Attributes;
} {
  const server = target?.kind === 'mcp' ? target.server : undefined;
  return {
    name: target ? `execute_tool ${name}` : 'execute_tool',
    attributes: {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.type': server === undefined ? 'function' : 'extension',
      'mcp.method.name': server && 'tools/call',
      'troupe.mcp.server': server,
    },
  };
}
