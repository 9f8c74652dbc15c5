import {
  type AgentDefinition,
  chooseThread,
  messageOf,
  TroupeError,
  threadsForCopies,
  toErrorData,
} from '@troupe/core';
import type { Tuning } from '../../protocol.js';
import type { Router } from '../mail/router.js';
import type { Roles } from '../roles/roles.js';
import type { Member } from '../tree/member.js';
import type { Roster } from '../tree/roster.js';
import { HostLink, type LinkListener, type LinkSettings } from './host-link.js';
import { createPool } from './pool.js';
import { watch } from './watchdog.js';

const LOADING_WAIT_MS = 10_000;
const POLL_MS = 20;

export interface HostsSettings extends LinkSettings {
  threads: number;
  /** Absent if the user has set `threads`, and so wants all of them used. */
  cores: number | undefined;
  blockedAfterMs: number;
}

interface Parts {
  router: Router;
  roles: Roles;
  roster: Roster;
}

/** Agents that are kept off the shared threads, and run together on one of their own. */
type Ward = HostLink[];

type Env = readonly string[] | undefined;

/** A thread has one environment, so only agents that are allowed the same one can share it. */
const suits = (link: HostLink, env: Env): boolean => !link.ended && link.env?.join() === env?.join();

/** The threads, and which agent sits on which. An agent keeps its seat through a restart. */
export class Hosts {
  readonly #settings: HostsSettings;
  readonly #router: Router;
  readonly #roles: Roles;
  readonly #roster: Roster;
  readonly #listener: LinkListener;
  readonly #pool = createPool((cause) => this.#failedToStart(cause));
  readonly #seats = new Map<Member, HostLink>();
  readonly #wards = new WeakMap<Member, Ward>();
  readonly #retiring = new Set<HostLink>();
  /** The definitions that each shared thread has loaded. */
  readonly #hosted = new WeakMap<HostLink, WeakSet<AgentDefinition>>();
  #shared: HostLink[] = [];

  constructor(settings: HostsSettings, { router, roles, roster }: Parts, listener: LinkListener) {
    this.#roster = roster;
    this.#roles = roles;
    this.#settings = settings;
    this.#router = router;
    this.#listener = listener;
  }

  /** The agent's thread, which is started if need be. */
  seat(member: Member): HostLink {
    let link = this.#seats.get(member);
    const env = this.#roles.envOf(member);
    if (link && suits(link, env)) return link;
    this.vacate(member);
    if (member.options.thread === 'own' && !this.#wards.has(member)) this.#wards.set(member, []);
    const ward = this.#wards.get(member);
    link = ward ? this.#wardThread(ward, env) : this.#sharedThread(member, env);
    link.load++;
    this.#seats.set(member, link);
    return link;
  }

  /** Gives up the agent's seat. A shared thread stays for the next agent; any other ends when it is empty. */
  vacate(member: Member): void {
    const link = this.#seats.get(member);
    this.#seats.delete(member);
    if (link && --link.load === 0 && !this.#shared.includes(link)) this.#retire(link);
  }

  /** From their next start, these agents run on a new thread that has no others. */
  isolate(members: readonly Member[]): void {
    const ward: Ward = [];
    for (const member of members) {
      this.vacate(member);
      this.#wards.set(member, ward);
    }
  }

  /** Changes a setting of the threads that run, and of those to come. */
  tune(tuning: Tuning): void {
    Object.assign(this.#settings, tuning);
    for (const link of this.#links()) link.post({ kind: 'tune', tuning });
  }

  async close(): Promise<void> {
    for (const link of this.#links()) link.end();
    await this.#pool.destroy();
  }

  /** Node never closes a file that a thread was opening when it was ended, so one that is loading may finish first. */
  #retire(link: HostLink, waitedMs = 0): void {
    this.#retiring.delete(link);
    if (link.load > 0) return;
    if (link.ended || !link.loading || waitedMs >= LOADING_WAIT_MS) link.end();
    else {
      this.#retiring.add(link);
      setTimeout(() => this.#retire(link, waitedMs + POLL_MS), POLL_MS).unref();
    }
  }

  #links(): Set<HostLink> {
    return new Set([...this.#shared, ...this.#retiring, ...this.#seats.values()]);
  }

  /** Piscina leaves the task of such a thread in its queue, where the newest is the one that no thread will take. */
  #failedToStart(cause: unknown): void {
    const links = [...this.#links()].filter(({ ended }) => !ended);
    if (links.length <= this.#pool.threads.length) return;
    const advice = 'A thread loads what --require and --import name, so give those absolute paths.';
    const message = `Its thread could not start: ${messageOf(cause).split('\n')[0]}. ${advice}`;
    const newest = links.reduce((a, b) => (a.number > b.number ? a : b));
    newest.lose(toErrorData(new TroupeError('THREAD_ENDED', message, { cause })), false);
  }

  #wardThread(ward: Ward, env: Env): HostLink {
    const link = ward.find((each) => suits(each, env)) ?? this.#newThread(env);
    ward.splice(0, ward.length, link, ...ward.filter((each) => each !== link && !each.ended));
    return link;
  }

  #sharedThread({ definition }: Member, env: Env): HostLink {
    const { threads, cores } = this.#settings;
    this.#shared = this.#shared.filter(({ ended }) => !ended);
    const suitable = this.#shared.filter((link) => suits(link, env));
    const max = threads - (this.#shared.length - suitable.length);
    if (!definition || cores === undefined) return chooseThread(suitable, max) ?? this.#share(env);
    const homes = suitable.filter((link) => this.#hosted.get(link)?.has(definition));
    const enough = homes.length >= threadsForCopies(this.#roster.copiesOf(definition), cores);
    const link = (enough ? chooseThread(homes, 0) : chooseThread(suitable, max)) ?? this.#share(env);
    this.#hosted.set(link, (this.#hosted.get(link) ?? new WeakSet()).add(definition));
    return link;
  }

  #share(env: Env): HostLink {
    const link = this.#newThread(env);
    this.#shared.push(link);
    return link;
  }

  #newThread(env: Env): HostLink {
    const { limits, logLevel, team, probation, harness, blockedAfterMs } = this.#settings;
    const settings = { limits, logLevel, team, probation, harness, env, watch: this.#settings.watch };
    const link = new HostLink(this.#pool, settings, this.#router, this.#listener);
    watch(link, blockedAfterMs);
    return link;
  }
}
