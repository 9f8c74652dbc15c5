import { type HubAccess, OUTSIDE, quote, type RegistryEntry, type Teammate, unknownName } from '@troupe/core';
import type { InputOf } from '@troupe/core/board/commands';
import { refusal } from '../rules/refusal.js';
import type { TaskRecord } from '../rules/task.js';

type Meant = Pick<TaskRecord, 'id' | 'role' | 'subTeam'>;

/** Who is in the team, and who may take which task. */
export class Crew {
  readonly #hub: HubAccess;
  readonly #subTeamOf = new Map<string, string>();
  readonly #sizes = new Map<string, number>();

  constructor(hub: HubAccess) {
    this.#hub = hub;
  }

  list({ role, capability }: InputOf<'agents'>): RegistryEntry[] {
    return [...this.#hub.agents.names()]
      .map((name) => {
        const { definition, role, status } = this.#hub.agents.get(name) as Teammate;
        return {
          name,
          description: definition?.description,
          capabilities: definition?.capabilities ?? [],
          role,
          status,
        };
      })
      .filter((entry) => entry.role === (role ?? entry.role))
      .filter(({ capabilities }) => capability === undefined || capabilities.includes(capability));
  }

  roleOf(name: string | undefined): string | null {
    return (name !== undefined && this.#hub.agents.get(name)?.role) || null;
  }

  /** Whether the name is that of a person, or of an agent that has neither left nor failed for good. */
  isThere(name: string): boolean {
    return name === OUTSIDE || (this.#hub.agents.get(name)?.status ?? 'failed') !== 'failed';
  }

  /** The agent and those above it. Work that a spawn does is its spawner's too. */
  lineOf(name: string): string[] {
    return [name, ...(this.#hub.agents.get(name)?.above ?? [])];
  }

  subTeamOf(name: string): string | undefined {
    return this.#subTeamOf.get(name);
  }

  enlist(name: string, subTeam: string | undefined): void {
    const count = (key: string | undefined, change: number) =>
      key !== undefined && this.#sizes.set(key, (this.#sizes.get(key) ?? 0) + change);
    count(this.#subTeamOf.get(name), -1);
    count(subTeam, 1);
    if (subTeam === undefined) this.#subTeamOf.delete(name);
    else this.#subTeamOf.set(name, subTeam);
  }

  /** A sub-team's tasks are for its members alone, while it has any, and they take no others. */
  inCircle(name: string, { subTeam }: Meant): boolean {
    const manned = subTeam !== undefined && this.#sizes.get(subTeam) ? subTeam : undefined;
    return name === OUTSIDE || this.#subTeamOf.get(name) === manned;
  }

  /** Why the role keeps an agent from the task, if it does. */
  roleBar(name: string, { role }: Meant): string | undefined {
    if (name === OUTSIDE) return undefined;
    if (role !== undefined && role !== this.roleOf(name)) return `it is for the role "${role}"`;
    return this.#hub.roles.allows(name, 'changes', 'work') ? undefined : 'its role does not have "work" in `changes`';
  }

  checkTaker(name: string, task: Meant): void {
    if (!this.#hub.agents.get(name)) throw unknownName(name, this.#hub.agents.names());
    const bar =
      (!this.isThere(name) && 'that agent has failed') ||
      (!this.inCircle(name, task) && "a sub-team's tasks are for its members, and they take no others") ||
      this.roleBar(name, task);
    if (bar) throw refusal(`"${name}" cannot take the task ${quote(task.id)}: ${bar}.`);
  }

  anyoneFor(task: Meant): boolean {
    for (const name of this.#hub.agents.names()) {
      if (this.roleBar(name, task) || !this.inCircle(name, task)) continue;
      if (this.isThere(name) && this.#hub.agents.get(name)?.status !== 'stopped') return true;
    }
    return false;
  }
}
