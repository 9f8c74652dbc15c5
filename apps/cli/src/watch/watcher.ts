import { relative, resolve } from 'node:path';
import type { Failure } from '../failure.js';
import { announce } from '../run/run-team.js';
import { untilInterrupted } from '../run/signals.js';
import type { RunFlags } from '../run/start-up.js';
import { complain, print } from '../terminal/output.js';
import { Changes } from './changes.js';
import { Generation } from './generation.js';
import { markWatched } from './marker.js';

/** Runs a team, and opens it again on the same folder, port and token whenever its code has changed and loads. */
class Watcher {
  readonly #file: string;
  readonly #dir: string;
  #flags: RunFlags;
  readonly #changes = new Changes((files) => this.#onChange(files));
  /** The one that has the team open, and the one whose code is being loaded. */
  #current: Generation | undefined;
  #candidate: Generation | undefined;
  readonly #alive = new Set<Generation>();
  readonly #changed = new Set<string>();
  #ending = false;
  #wake = () => {};
  /** Set once the team has run. */
  #unmark: (() => void) | undefined;

  constructor(file: string, dir: string, flags: RunFlags) {
    this.#file = file;
    this.#dir = dir;
    this.#flags = flags;
  }

  async run(): Promise<void> {
    untilInterrupted(() => {
      for (const generation of this.#alive) generation.kill();
      this.#unmark?.();
    }).then(() => this.#end());
    this.#changes.add([resolve(this.#file)], Date.now() + 1);
    try {
      await this.#reopen();
      while (!this.#ending) {
        if (this.#changed.size > 0) await this.#reopen();
        else {
          await new Promise<void>((wake) => {
            this.#wake = wake;
          });
        }
      }
      const failure = await this.#current?.close();
      if (failure) throw failure;
    } finally {
      await this.#changes.close();
      this.#unmark?.();
    }
  }

  #onChange(files: string[]): void {
    for (const file of files) this.#changed.add(relative('.', file));
    // What it loads is out of date, and may be the endless loop that this change takes out.
    this.#candidate?.kill();
    this.#wake();
  }

  #end(): void {
    this.#ending = true;
    this.#candidate?.kill();
    this.#current?.close();
    this.#wake();
  }

  /** A team that has never run fails as it would without `--watch`. */
  #report(failure: Failure | undefined): void {
    if (failure && !this.#unmark) throw failure;
    if (failure) complain(failure.message, failure.hint);
    complain(this.#current ? 'The team runs on with its old code.' : 'No team is running. Waiting for a change.');
  }

  async #reopen(): Promise<void> {
    if (this.#changed.size > 0) print([`${[...this.#changed].join(', ')} changed.`]);
    this.#changed.clear();
    let began: number | undefined = Date.now() + 1;
    const next = new Generation(this.#file, (files) => this.#changes.add(files, began ?? Date.now() + 1));
    this.#candidate = next;
    this.#alive.add(next);
    next.ended.then(() => this.#alive.delete(next));
    const loaded = await next.loaded;
    this.#candidate = undefined;
    if (this.#ending || this.#changed.size > 0) return void (await next.kill());
    if (!loaded) return this.#report(await next.ended);

    const old = this.#current;
    // From here on the end of the old one is no news.
    this.#current = undefined;
    const unclosed = await old?.close();
    if (unclosed) complain(unclosed.message, unclosed.hint);
    if (this.#ending) return void (await next.kill());
    await this.#open(next);
    // A file that is spawned from later is read then, and may well be newer than the team.
    began = undefined;
  }

  async #open(generation: Generation): Promise<void> {
    this.#current = generation;
    const running = await generation.start(this.#dir, this.#flags);
    if (!running) return this.#onEnded(generation, await generation.ended);
    const { url, token } = running.address;
    this.#flags = { ...this.#flags, port: Number(new URL(url).port), token, a2aPort: running.served?.port };
    const first = !this.#unmark;
    this.#unmark ??= markWatched(this.#dir, () => this.#end());
    if (first) announce(running.name, this.#dir, url, running.served);
    print([
      first
        ? 'Watching its code for changes.'
        : `Team "${running.name}" runs the new code, and its agents have resumed.`,
    ]);
    generation.ended.then((failure) => this.#onEnded(generation, failure));
  }

  #onEnded(generation: Generation, failure: Failure | undefined): void {
    if (this.#current !== generation || this.#ending) return;
    this.#current = undefined;
    if (failure) this.#report(failure);
    else this.#end();
  }
}

export const runWatched = (file: string, dir: string, flags: RunFlags) => new Watcher(file, dir, flags).run();
