import type { Described } from '../../rules/tool-schema.js';

export type StdioAddress = {
  command: string;
  args?: readonly string[];
  env?: Readonly<Record<string, string>>;
  cwd?: string;
};

export type HttpAddress = { url: string; headers?: Readonly<Record<string, string>> };

/** How to reach an MCP server: a program that speaks over stdio, or a URL that speaks streamable HTTP. */
export type McpAddress = StdioAddress | HttpAddress;

export interface McpServer {
  /** What the agent's definition calls it. */
  name: string;
  address: McpAddress;
  /** How long it may take to start and list its tools, or to answer a call. */
  timeoutMs: number;
}

export interface McpTool extends Described {
  name: string;
  /** The server says that it only reads, or that calling it twice is as calling it once. */
  idempotent: boolean;
}

/** A definition may leave `url: undefined` beside its `command`. */
export const isHttp = (address: McpAddress): address is HttpAddress => 'url' in address && address.url !== undefined;

const sorted = (record: Readonly<Record<string, string>> = {}): [string, string][] =>
  Object.entries(record).sort(([one], [other]) => (one < other ? -1 : 1));

/** The same for two addresses that mean the same, in whatever order they were written. */
export function keyOf(address: McpAddress): string {
  if (isHttp(address)) return JSON.stringify([address.url, sorted(address.headers)]);
  return JSON.stringify([address.command, address.args ?? [], sorted(address.env), address.cwd]);
}
