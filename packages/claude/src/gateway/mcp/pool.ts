import type { ToolResult } from '../../content.js';
import type { McpServer, McpTool } from './server.js';

export interface PoolHooks {
  log(level: 'debug' | 'warn', message: string): void;
  /** A server's process has started or ended. Whoever outlives this thread passes those left to `killServer`. */
  process(pid: number, running: boolean): void;
}

export declare class McpPool {
  constructor(hooks: PoolHooks);
  tools(server: McpServer): Promise<McpTool[]>;
  call(server: McpServer, tool: string, input: unknown, signal: AbortSignal): Promise<ToolResult>;
  close(): Promise<void>;
}
