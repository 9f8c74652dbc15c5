import { quote, TroupeError } from '@troupe/core';
import type { ToolResult } from '../../content.js';
import { Deadline } from './deadline.js';
import { Failure } from './failures.js';
import { keyOf, type McpServer, type McpTool } from './server.js';
import { type PoolHooks, SharedServer } from './shared-server.js';

export type { PoolHooks };

const clauseOf = ({ name }: McpServer, { message }: Failure): string => `the MCP server ${quote(name)} ${message}`;

/** A team's MCP servers. Each starts on first use, and is shared by all who give the same address. */
export class McpPool {
  readonly #hooks: PoolHooks;
  readonly #servers = new Map<string, SharedServer>();
  #closed = false;

  constructor(hooks: PoolHooks) {
    this.#hooks = hooks;
  }

  /** Rejects with `MCP_FAILED`, in words that follow "because", if the server has never listed its tools. */
  async tools(server: McpServer): Promise<McpTool[]> {
    const deadline = new Deadline(server.timeoutMs);
    try {
      return await this.#shared(server).tools(deadline);
    } catch (failure) {
      throw new TroupeError('MCP_FAILED', clauseOf(server, failure as Failure));
    } finally {
      deadline.release();
    }
  }

  /**
   * An error that the server answers with is a `failed` result. With no answer it rejects: with the signal's reason,
   * or with `MCP_FAILED` in words that tell the model whether the call may have run.
   */
  async call(server: McpServer, tool: string, input: unknown, signal: AbortSignal): Promise<ToolResult> {
    signal.throwIfAborted();
    const deadline = new Deadline(server.timeoutMs, signal);
    try {
      return await this.#shared(server).call(tool, input, deadline);
    } catch (error) {
      signal.throwIfAborted();
      const failure = error as Failure;
      const outcome = failure.mayHaveRun ? 'The outcome of this call is unknown' : 'The tool did not run';
      throw new TroupeError('MCP_FAILED', `${outcome}, because ${clauseOf(server, failure)}`);
    } finally {
      deadline.release();
    }
  }

  /** Ends every process and session, within about three seconds. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }

  #shared(server: McpServer): SharedServer {
    if (this.#closed) throw new Failure('was closed');
    const key = keyOf(server.address);
    const shared = this.#servers.get(key) ?? new SharedServer(server, this.#hooks);
    this.#servers.set(key, shared);
    return shared;
  }
}
