import type { JsonSchema } from '../../content.js';

/** How to reach an MCP server: a program that speaks over stdio, or a URL that speaks streamable HTTP. */
export type McpAddress =
  | { command: string; args?: readonly string[]; env?: Readonly<Record<string, string>>; cwd?: string }
  | { url: string; headers?: Readonly<Record<string, string>> };

export interface McpServer {
  /** What the agent's definition calls it. */
  name: string;
  address: McpAddress;
  /** How long it may take to start and list its tools, or to answer a call. */
  timeoutMs: number;
}

export interface McpTool {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  /** The server says that it only reads, or that calling it twice is as calling it once. */
  idempotent: boolean;
}
