import { type HubAccess, inForce, type Override, overriding, type Table, TroupeError, unknownName } from '@troupe/core';
import { type Traits, traitsOf } from '../define/spec.js';
import type { Settings } from './conversation.js';

/** `null` goes back to what the code says. */
export type Changes = { [Name in keyof Settings]?: Settings[Name] | null };

type Stored = { [Name in keyof Settings]?: Override<Settings[Name]> };

/** A list of tools that was taken away stays so when the code's tools change. */
const codedOf = ({ instructions, model }: Traits): Settings => ({ instructions, model });

export function claudeNamed(hub: HubAccess, name: string): Traits {
  const agent = hub.agents.get(name);
  if (!agent) throw unknownName(name, hub.agents.names());
  const traits = traitsOf(agent.definition);
  if (traits) return traits;
  throw new TroupeError('INVALID_OPTIONS', `"${name}" is not a Claude agent, and this call is only for those.`);
}

/** The changes that have been made to running agents. */
export class Overrides {
  readonly #hub: HubAccess;
  readonly #table: Table<Stored>;

  constructor(hub: HubAccess) {
    this.#hub = hub;
    this.#table = hub.table('claude.settings');
  }

  /** Only those that differ from the code. */
  settingsOf(agent: string): Settings {
    const stored = this.#table.get(agent);
    const traits = stored && traitsOf(this.#hub.agents.get(agent)?.definition);
    if (!traits) return {};
    const coded = codedOf(traits);
    const changed = (Object.keys(stored) as (keyof Settings)[])
      .map((name) => [name, inForce<unknown>(stored[name], coded[name])] as const)
      .filter(([name, value]) => value !== coded[name]);
    return Object.fromEntries(changed);
  }

  change(agent: string, changes: Changes, by: string | undefined): void {
    const coded = codedOf(claudeNamed(this.#hub, agent));
    const names = Object.keys(changes) as (keyof Settings)[];
    const stored: Record<string, Override<unknown>> = { ...this.#table.get(agent) };
    for (const name of names) {
      if (changes[name] === null) delete stored[name];
      else stored[name] = overriding(coded[name], changes[name]);
    }
    this.#table.set(agent, stored);
    this.#hub.announce('troupe.agent.configured', { agent, changed: names, by });
  }

  drop(agent: string): void {
    this.#table.delete(agent);
  }
}
