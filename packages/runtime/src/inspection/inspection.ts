import type { Vault } from '../hub/roles/vault.js';
import type { Start } from '../hub/threads/starts.js';
import type { Member } from '../hub/tree/member.js';
import type { Interest, Sighting } from '../protocol.js';
import { Watch, type WatchListener } from './watch.js';

/** In the hub: knows who looks at which agents, tells the hosts, and hands on what they send. */
export class Inspection {
  readonly #vault: Vault;
  readonly #starts = new Map<string, Start>();
  readonly #watches = new Map<string, Set<Watch>>();

  constructor({ vault }: { vault: Vault }) {
    this.#vault = vault;
  }

  /** Returns what its host is to be told with the start. */
  began(start: Start): Interest | undefined {
    this.#starts.set(start.member.name, start);
    const interest = this.#interestIn(start);
    return interest.watch ? interest : undefined;
  }

  ended(start: Start): void {
    if (this.#starts.get(start.member.name) === start) this.#starts.delete(start.member.name);
  }

  watch(member: Member, listener: WatchListener, signal: AbortSignal): void {
    const { name } = member;
    const watch = new Watch(member, listener);
    if (signal.aborted) {
      watch.stop();
      return;
    }
    const watches = (this.#watches.get(name) ?? new Set()).add(watch);
    this.#watches.set(name, watches);
    this.#tell(this.#starts.get(name));
    signal.addEventListener('abort', () => {
      watch.stop();
      watches.delete(watch);
      if (watches.size === 0) this.#watches.delete(name);
      this.#tell(this.#starts.get(name));
    });
  }

  receive({ agent, counts, finalJson }: Sighting): void {
    const final = finalJson && JSON.parse(this.#vault.redactor.json(finalJson));
    for (const watch of this.#watches.get(agent) ?? []) watch.note(counts, final);
  }

  #interestIn({ member }: Start): Interest {
    return { watch: this.#watches.has(member.name) };
  }

  #tell(start: Start | undefined): void {
    start?.link.call((host) => host.probe(start.number, this.#interestIn(start)));
  }
}
