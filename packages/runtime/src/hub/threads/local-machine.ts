import { availableParallelism } from 'node:os';
import { type DefinitionAddress, messageOf, TroupeError, toErrorData } from '@troupe/core';
import { LocalThread } from './local-thread.js';
import { createPool } from './pool.js';
import type { Machine, ThreadListener, ThreadSettings } from './thread.js';

/** The host threads of this process. */
export class LocalMachine implements Machine {
  readonly name: string;
  readonly labels = [];
  readonly threads: number;
  readonly cores: number | undefined;
  readonly capacity: number;
  load = 0;
  readonly #pool = createPool((cause) => this.#failedToStart(cause));
  /** In the order in which they were asked for. */
  readonly #running = new Set<LocalThread>();

  constructor(name = '', threads?: number) {
    this.name = name;
    this.threads = threads ?? Math.max(8, availableParallelism());
    this.cores = threads === undefined ? availableParallelism() : undefined;
    this.capacity = this.cores ?? this.threads;
  }

  startThread(settings: ThreadSettings, { message, ended }: ThreadListener): LocalThread {
    const thread: LocalThread = new LocalThread(this.#pool, settings, {
      message,
      ended: (loss) => {
        this.#running.delete(thread);
        ended(loss);
      },
    });
    this.#running.add(thread);
    return thread;
  }

  addressOf(address: DefinitionAddress): DefinitionAddress {
    return address;
  }

  async close(): Promise<void> {
    for (const thread of this.#running) thread.end();
    await this.#pool.destroy();
  }

  /** Piscina leaves the task of such a thread in its queue, where the newest is the one that no thread will take. */
  #failedToStart(cause: unknown): void {
    if (this.#running.size <= this.#pool.threads.length) return;
    const advice = 'A thread loads what --require and --import name, so give those absolute paths.';
    const message = `Its thread could not start: ${messageOf(cause).split('\n')[0]}. ${advice}`;
    [...this.#running].at(-1)?.lose(toErrorData(new TroupeError('THREAD_ENDED', message, { cause })), false);
  }
}
