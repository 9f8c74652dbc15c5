import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from '@troupe/core';
import type { ToolResult } from '../../content.js';
import type { Deadline } from './deadline.js';
import { explain, Failure } from './failures.js';
import { isWorthWaiting, type Life, type Restart, restartAfter } from './restarts.js';
import { type Hide, hiderFor } from './secrets.js';
import type { McpAddress, McpServer, McpTool } from './server.js';
import { Expired, Session } from './session.js';

export interface PoolHooks {
  log(level: 'debug' | 'warn', message: string): void;
  /** A server's process has started or ended. Whoever outlives this thread passes those left to `killServer`. */
  process(pid: number, running: boolean): void;
}

/** The server at one address, through all its restarts. Every failure leaves here as a `Failure`. */
export class SharedServer {
  readonly #address: McpAddress;
  readonly #subject: string;
  readonly #hooks: PoolHooks;
  readonly #hide: Hide;
  #session: Session | undefined;
  #life: Life = { answered: false };
  #restart: Restart = { streak: 0, dueAt: 0 };
  #known: McpTool[] | undefined;
  #stale = false;
  #closed = false;

  constructor({ name, address }: McpServer, hooks: PoolHooks) {
    this.#address = address;
    this.#subject = `The MCP server ${quote(name)}`;
    this.#hooks = hooks;
    this.#hide = hiderFor(address);
  }

  async tools(deadline: Deadline): Promise<McpTool[]> {
    try {
      this.#known = await this.#use(deadline, (session) => session.tools(deadline));
      this.#stale = false;
    } catch (failure) {
      if (!this.#known || this.#closed) throw failure;
      const { message } = failure as Failure;
      if (!this.#stale) this.#hooks.log('warn', `${this.#subject} keeps its earlier tools, because it ${message}`);
      this.#stale = true;
    }
    return this.#known;
  }

  call(tool: string, input: unknown, deadline: Deadline): Promise<ToolResult> {
    return this.#use(deadline, async (session) => {
      const life = this.#life;
      const result = await session.call(tool, input, deadline);
      life.answered = true;
      return result;
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#session?.close();
  }

  async #use<Value>(deadline: Deadline, work: (session: Session) => Promise<Value>): Promise<Value> {
    const attempt = async (): Promise<Value> => work(await this.#ready(deadline));
    try {
      return await attempt().catch((error) => (error instanceof Expired ? attempt() : Promise.reject(error)));
    } catch (error) {
      if (error instanceof Failure) throw error;
      if (deadline.passed) throw new Failure(`was not back within ${deadline.ms} ms of a failure. Try again.`);
      throw new Failure(`failed: ${explain(error, this.#hide)}`, true);
    }
  }

  async #ready(deadline: Deadline): Promise<Session> {
    for (;;) {
      const last = this.#session;
      if (last?.end && !this.#closed) await this.#makeWay(last, deadline);
      if (this.#closed) throw new Failure('was closed');
      // Of the callers that have waited for one restart, the first makes it.
      if (!last || (last.end && this.#session === last)) this.#open();
      const session = this.#session as Session;
      await session.ready(deadline);
      if (session.end) continue;
      this.#life.readyAt ??= performance.now();
      return session;
    }
  }

  async #makeWay(last: Session, deadline: Deadline): Promise<void> {
    const waitMs = this.#restart.dueAt - performance.now();
    if (!isWorthWaiting(waitMs, deadline.ms)) {
      throw new Failure(`keeps failing, and is left alone for ${Math.ceil(waitMs / 1000)} s. Last time it ${last.end}`);
    }
    if (waitMs > 0) await sleep(waitMs, undefined, { signal: deadline.signal });
    // The old process may hold a port or a lock that the new one needs.
    await deadline.race(last.close());
  }

  #open(): void {
    this.#life = { answered: false };
    this.#session = new Session(this.#address, {
      hide: this.#hide,
      process: (pid, running) => this.#hooks.process(pid, running),
      stderr: (line) => this.#hooks.log('debug', `${this.#subject} wrote: ${line}`),
      ended: (how) => {
        this.#restart = restartAfter(this.#restart, this.#life, performance.now());
        if (!this.#closed) this.#hooks.log('warn', `${this.#subject} ${how}`);
      },
    });
  }
}
