import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import { quote } from '@troupe/core';
import { explainSpawn, Failure } from './failures.js';
import { holdsWithin, ProcessGroup } from './process-group.js';
import type { StdioAddress } from './server.js';

/** The library's 10 MB is too few: a result is escaped, and often sent twice, as text and as structured content. */
const MAX_MESSAGE_MB = 64;
const DRAIN_MS = 200;

export interface StdioHooks {
  process(pid: number, running: boolean): void;
  stderr(chunk: string): void;
  /** The server can take no more, and why, as in "exited with code 1". `onclose` follows when it is gone. */
  ending(how: string): void;
}

/** Stands in for the library's stdio transport, which cannot start a process group and ends only its own child. */
export class StdioTransport implements Transport {
  onclose?: Transport['onclose'];
  onmessage?: Transport['onmessage'];
  readonly #address: StdioAddress;
  readonly #hooks: StdioHooks;
  readonly #buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MB * 2 ** 20 });
  #group: ProcessGroup | undefined;
  #closed: Promise<void> | undefined;

  constructor(address: StdioAddress, hooks: StdioHooks) {
    this.#address = address;
    this.#hooks = hooks;
  }

  async start(): Promise<void> {
    if (this.#closed) throw new Failure('it was closed');
    try {
      this.#group = new ProcessGroup(this.#address);
      const { leader } = this.#group;
      if (leader.pid === undefined) await once(leader, 'spawn');
      else this.#watch(this.#group, leader.pid);
    } catch (error) {
      throw new Failure(this.#explain(error as NodeJS.ErrnoException));
    }
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#group?.leader.stdin.write(serializeMessage(message));
  }

  close(): Promise<void> {
    this.#closed ??= this.#stop();
    return this.#closed;
  }

  #watch({ leader }: ProcessGroup, pid: number): void {
    this.#hooks.process(pid, true);
    leader.on('exit', (code, signal) => this.#end(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    // On Windows this is how cross-spawn tells of a command that was not found.
    leader.on('error', (error) => this.#end(`failed: ${this.#explain(error)}`));
    // A broken pipe shows as the exit that follows it, or else as a ping with no answer.
    for (const pipe of [leader.stdin, leader.stdout, leader.stderr]) pipe.on('error', () => {});
    leader.stdout.on('data', (chunk: Buffer) => this.#read(chunk));
    leader.stderr.setEncoding('utf8').on('data', this.#hooks.stderr);
    leader.stderr.on('end', () => this.#hooks.stderr('\n'));
  }

  #read(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.#end(`sent a message of more than ${MAX_MESSAGE_MB} MB`);
      return;
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers log to stdout by mistake. The buffer has moved past the line.
      }
    }
  }

  #explain({ code }: NodeJS.ErrnoException): string {
    const { command, cwd } = this.#address;
    return explainSpawn(code, quote(command), !cwd || existsSync(`${cwd}/.`));
  }

  #end(how: string): void {
    this.#hooks.ending(how);
    this.close();
  }

  async #stop(): Promise<void> {
    await this.#group?.stop();
    const leader = this.#group?.leader;
    if (leader?.pid !== undefined) {
      const { stdin, stdout, stderr } = leader;
      // Its last words may still be in the pipes, but a process that has left the group may hold them for ever.
      await holdsWithin(DRAIN_MS, () => stdout.closed && stderr.closed);
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
      this.#hooks.process(leader.pid, false);
    }
    this.onclose?.();
  }
}
