import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { complain } from '../terminal/output.js';

/** An editor's save, or a checkout, is several writes. */
const SETTLE_MS = 100;

function stampOf(file: string): { stamp: string; time: number } {
  try {
    const { mtimeMs, ctimeMs, size } = statSync(file);
    return { stamp: `${mtimeMs} ${size}`, time: ctimeMs };
  } catch {
    return { stamp: '', time: 0 };
  }
}

/** Watches a growing set of files, some of which may not exist yet. */
export class Changes {
  readonly #stamps = new Map<string, string>();
  readonly #onChange: (files: string[]) => void;
  #watcher: FSWatcher | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(onChange: (files: string[]) => void) {
    this.#onChange = onChange;
  }

  /** `readSince` is a time before the files were read. One that was saved after that counts as changed. */
  add(files: string[], readSince: number): void {
    const fresh = files.filter((file) => !this.#stamps.has(file));
    if (fresh.length === 0 || this.#closed) return;
    for (const file of fresh) {
      const { stamp, time } = stampOf(file);
      this.#stamps.set(file, time > readSince ? 'unread' : stamp);
    }
    // Folders are watched, since a file that is saved by renaming, or is yet to be written, cannot be.
    const folders = new Set([...this.#stamps.keys()].map(dirname));
    const ignored = (path: string) => !this.#stamps.has(path) && !folders.has(path);
    const earlier = this.#watcher;
    this.#watcher = watch([...folders], { depth: 0, ignoreInitial: true, ignored })
      .on('raw', () => this.#settle(false))
      .on('all', () => this.#settle(true))
      .on('ready', () => this.#settle(true))
      .on('error', (error) => complain(`Could not watch the team's files: ${(error as Error).message}`));
    void earlier?.close();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#watcher?.close();
  }

  /** What happens to other files in a folder, such as a log, must not put the look off for ever. */
  #settle(afresh: boolean): void {
    if (this.#closed || (this.#timer && !afresh)) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      const changed = [...this.#stamps].flatMap(([file, before]) => {
        const { stamp } = stampOf(file);
        this.#stamps.set(file, stamp);
        return stamp === before ? [] : file;
      });
      if (changed.length > 0) this.#onChange(changed);
    }, SETTLE_MS);
  }
}
