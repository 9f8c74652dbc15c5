import type { TroupeEvent, WindowResult } from '../event.js';
import { deepFreeze } from '../json.js';
import { matches } from '../patterns.js';

/** From a guest's names for events to the team's: a type to a type, or a prefix such as `a.*` to a prefix. */
export type EventMap = Readonly<Record<string, string>>;

type Rule = readonly [from: string, to: string];

const stemOf = (pattern: string): string => pattern.replace(/\.\*$/, '');

/** The narrowest first. A type comes before the prefix that is spelt the same. */
const inOrder = (rules: readonly Rule[]): Rule[] =>
  rules.toSorted(([one], [other]) => stemOf(other).length - stemOf(one).length || one.length - other.length);

function rewrite(rules: readonly Rule[], name: string): string {
  const rule = rules.find(([from]) => matches(from, name));
  return rule ? stemOf(rule[1]) + name.slice(stemOf(rule[0]).length) : name;
}

/** Translates between the names in a guest's code and those of its team. What the map leaves out is the same in both. */
export class EventNames {
  readonly #out: readonly Rule[];
  readonly #in: readonly Rule[];

  constructor(map: EventMap) {
    this.#out = inOrder(Object.entries(map));
    this.#in = inOrder(this.#out.map(([own, team]) => [team, own]));
  }

  toTeam(own: string): string {
    return rewrite(this.#out, own);
  }

  /** Nothing for a type of the team's whose name means something else to the guest. */
  toGuest(type: string): string | undefined {
    const own = rewrite(this.#in, type);
    return this.toTeam(own) === type ? own : undefined;
  }

  /** An event as the guest sees it, with those that a window holds. */
  eventToGuest(event: TroupeEvent): TroupeEvent {
    const type = this.toGuest(event.type) ?? event.type;
    if (type !== 'troupe.window.closed' || !event.data) {
      return type === event.type ? event : Object.freeze({ ...event, type });
    }
    const { trigger, arrived, late, latest }: WindowResult = event.data;
    const own = (each: TroupeEvent) => this.eventToGuest(each);
    const newest = Object.fromEntries(Object.entries(latest).map(([source, each]) => [source, own(each)]));
    const data = {
      ...event.data,
      trigger: own(trigger),
      arrived: arrived.map(own),
      late: late.map(own),
      latest: newest,
    };
    return deepFreeze({ ...event, data });
  }

  /** The team's patterns that let through all that these patterns of the guest's stand for, and perhaps more. */
  patterns(own: readonly string[]): string[] {
    const within = (pattern: string) => this.#out.flatMap(([from, to]) => (matches(pattern, from) ? to : []));
    const all = [...new Set(own.flatMap((pattern) => [this.toTeam(pattern), ...within(pattern)]))];
    return all.filter((pattern) => !all.some((wider) => wider !== pattern && matches(wider, pattern)));
  }
}
