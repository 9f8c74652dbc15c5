import { availableParallelism } from 'node:os';
import { asTroupeError, resolvePolicy, type TeamDefinition, TroupeError } from '@troupe/core';
import { type Journal, openJournal } from '@troupe/journal';
import { deferred } from './deferred.js';
import { assembleHub, type Hub } from './hub/hub.js';
import { restore } from './hub/restore.js';
import { shutDown } from './hub/shutdown.js';
import { Stored } from './hub/stored.js';
import { familyOf } from './hub/tree/member.js';
import { openLog } from './log.js';
import { resolveLimits, type TeamOptions } from './team-options.js';

const DEFAULT_DRAIN_MS = 5000;

/** Owns a hub from the opening of its journal to the closing. */
export class Lifetime {
  readonly name: string;
  readonly #hub: Hub;
  readonly #closed = deferred();
  /** What must end before the journal's lock is let go. */
  readonly #dependants: (() => unknown)[] = [];
  #closing: Promise<void> | undefined;
  #restored = false;
  #failure: TroupeError | undefined;

  private constructor(team: TeamDefinition, options: TeamOptions, journal: Journal, head: number) {
    this.name = team.name;
    this.#hub = assembleHub({
      team: team.name,
      policy: resolvePolicy(team),
      journal,
      head,
      limits: resolveLimits(options.limits),
      threads: options.threads ?? Math.max(8, availableParallelism()),
      blockedAfterMs: options.blockedAfterMs ?? 30_000,
      log: openLog(team.name, options.log),
      fatal: (error) => this.#fail(error),
    });
  }

  /** Resolves with a team whose agents all have their mailboxes, and have not started. */
  static async open(team: TeamDefinition, options: TeamOptions): Promise<Lifetime> {
    const journal = await openJournal(options.dir);
    let lifetime: Lifetime | undefined;
    try {
      const { head, records } = await journal.load();
      lifetime = new Lifetime(team, options, journal, head);
      await restore(lifetime.#hub, team, new Stored(records));
      lifetime.#hub.ledger.plug(lifetime.#hub.mark);
      lifetime.#restored = true;
      return lifetime;
    } catch (error) {
      await (lifetime ?? journal).close();
      throw asTroupeError(error, 'JOURNAL_FAILED', `Could not restore team "${team.name}"`);
    }
  }

  /** Starts the agents in order. */
  async start(): Promise<void> {
    const { launcher, roster, gate, ledger } = this.hub;
    await launcher.launch(familyOf(roster.root).filter(({ supervised }) => supervised));
    if (this.#closing) return this.closed;
    gate.announce('troupe.team.started', { team: this.name });
    await ledger.settled();
  }

  /** Throws once the team has begun to close. */
  get hub(): Hub {
    if (!this.#closing) return this.#hub;
    const why = this.#failure ? ` ${this.#failure.message}` : '';
    throw new TroupeError('TEAM_CLOSED', `Team "${this.name}" is closed.${why}`, { cause: this.#failure });
  }

  get closed(): Promise<void> {
    return this.#closed.promise;
  }

  beforeUnlock(end: () => unknown): void {
    this.#dependants.push(end);
  }

  close(drainMs = DEFAULT_DRAIN_MS): Promise<void> {
    this.#closing ??= this.#shutDown(drainMs);
    return this.#closing;
  }

  async #shutDown(drainMs: number): Promise<void> {
    const steps = [
      () => shutDown(this.#hub, this.#restored ? drainMs : undefined),
      ...this.#dependants,
      () => this.#hub.journal.close(),
    ];
    for (const step of steps) {
      try {
        await step();
      } catch (error) {
        this.#note(error);
      }
    }
    if (this.#failure) this.#closed.reject(this.#failure);
    else this.#closed.resolve();
  }

  #fail(error: unknown): void {
    // Work that was under way when the team began to close may find the journal gone.
    if (this.#closing) return;
    this.#note(error);
    this.close();
  }

  #note(error: unknown): void {
    if (this.#failure) return;
    this.#failure = asTroupeError(error, 'TEAM_CLOSED', `Team "${this.name}" met an error of Troupe's own`);
    this.#hub.log.fatal({ err: this.#failure }, this.#failure.message);
  }
}
