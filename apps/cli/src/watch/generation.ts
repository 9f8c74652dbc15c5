import { type ChildProcess, fork } from 'node:child_process';
import { EXIT, Failure } from '../failure.js';
import type { RunFlags } from '../run/start-up.js';
import type { Order, Report } from './messages.js';

type Running = Extract<Report, { kind: 'running' }>;

/** One version of the user's code, in a process of its own, since a module that is loaded cannot be unloaded. */
export class Generation {
  /** Resolves when the process has ended, with the reason unless its team closed in order. */
  readonly ended: Promise<Failure | undefined>;
  /** Whether the code loads. */
  readonly loaded: Promise<boolean>;
  readonly #child: ChildProcess;
  readonly #running: Promise<Running | undefined>;

  constructor(file: string, onImported: (files: string[]) => void) {
    const child = fork(new URL('./watched.js', import.meta.url), [file]);
    this.#child = child;
    let failure: Failure | undefined;
    let onLoaded: (loaded: boolean) => void;
    let onRunning: (running: Running | undefined) => void;
    this.loaded = new Promise((resolve) => {
      onLoaded = resolve;
    });
    this.#running = new Promise((resolve) => {
      onRunning = resolve;
    });
    child.on('message', (report: Report) => {
      if (report.kind === 'imported') onImported(report.files);
      else if (report.kind === 'loaded') onLoaded(true);
      else if (report.kind === 'running') onRunning(report);
      else if (report.kind === 'failed') failure = new Failure(report.exitCode, report.message, report.hint);
    });
    this.ended = new Promise((resolve) => {
      const end = (reason: Failure | undefined) => {
        onLoaded(false);
        onRunning(undefined);
        resolve(failure ?? reason);
      };
      child.on('error', ({ message }) => end(new Failure(EXIT.notStarted, message)));
      child.on('close', (code, signal) => {
        end(
          code === 0
            ? undefined
            : new Failure(EXIT.failed, `The team's process ended with ${signal ?? `code ${code}`}.`),
        );
      });
    });
  }

  /** Opens the team. Resolves with nothing if the process ends first. */
  start(dir: string, flags: RunFlags): Promise<Running | undefined> {
    this.#order({ kind: 'start', dir, flags });
    return this.#running;
  }

  close(): Promise<Failure | undefined> {
    this.#order({ kind: 'close' });
    return this.ended;
  }

  kill(): Promise<unknown> {
    this.#child.kill('SIGKILL');
    return this.ended;
  }

  /** A process that has just ended cannot be told anything, and need not be. */
  #order(order: Order): void {
    this.#child.send(order, () => {});
  }
}
