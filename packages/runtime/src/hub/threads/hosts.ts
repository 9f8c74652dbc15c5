import { chooseThread } from '@troupe/core';
import type { Router } from '../mail/router.js';
import type { Member } from '../tree/member.js';
import { HostLink, type LinkListener, type LinkSettings } from './host-link.js';
import { createPool } from './pool.js';
import { watch } from './watchdog.js';

export interface HostsSettings extends LinkSettings {
  threads: number;
  blockedAfterMs: number;
}

/** Agents that are kept off the shared threads, and run together on one of their own. */
interface Ward {
  link?: HostLink;
}

/** The threads, and which agent sits on which. An agent keeps its seat through a restart. */
export class Hosts {
  readonly #settings: HostsSettings;
  readonly #router: Router;
  readonly #listener: LinkListener;
  readonly #pool = createPool();
  readonly #seats = new Map<Member, HostLink>();
  readonly #wards = new WeakMap<Member, Ward>();
  #shared: HostLink[] = [];

  constructor(settings: HostsSettings, router: Router, listener: LinkListener) {
    this.#settings = settings;
    this.#router = router;
    this.#listener = listener;
  }

  /** The agent's thread, which is started if need be. */
  seat(member: Member): HostLink {
    let link = this.#seats.get(member);
    if (link && !link.ended) return link;
    if (member.options.thread === 'own' && !this.#wards.has(member)) this.#wards.set(member, {});
    const ward = this.#wards.get(member);
    link = ward ? this.#wardThread(ward) : this.#sharedThread();
    link.load++;
    this.#seats.set(member, link);
    return link;
  }

  /** Gives up the agent's seat. A shared thread stays for the next agent; any other ends when it is empty. */
  vacate(member: Member): void {
    const link = this.#seats.get(member);
    this.#seats.delete(member);
    if (link && --link.load === 0 && !this.#shared.includes(link)) link.end();
  }

  /** From their next start, these agents run on a new thread that has no others. */
  isolate(members: readonly Member[]): void {
    const ward = {};
    for (const member of members) {
      this.vacate(member);
      this.#wards.set(member, ward);
    }
  }

  async close(): Promise<void> {
    for (const link of new Set([...this.#shared, ...this.#seats.values()])) link.end();
    await this.#pool.destroy();
  }

  #wardThread(ward: Ward): HostLink {
    if (!ward.link || ward.link.ended) ward.link = this.#newThread();
    return ward.link;
  }

  #sharedThread(): HostLink {
    this.#shared = this.#shared.filter(({ ended }) => !ended);
    let link = chooseThread(this.#shared, this.#settings.threads);
    if (!link) {
      link = this.#newThread();
      this.#shared.push(link);
    }
    return link;
  }

  #newThread(): HostLink {
    const { limits, logLevel, team, probation, harness, blockedAfterMs } = this.#settings;
    const link = new HostLink(this.#pool, { limits, logLevel, team, probation, harness }, this.#router, this.#listener);
    watch(link, blockedAfterMs);
    return link;
  }
}
