// The stretch of the journal that the page holds. It is bounded, however fast events come.
import type { EventPage } from '@troupe/troupe/control-api';

export type Event = EventPage['events'][number];

/** Events that came between two reads, and were never fetched. With a filter, `count` is an upper bound. */
export interface Gap {
  from: number;
  until: number;
  beforeSeq: number;
  count: number;
}

export interface Feed {
  events: Event[];
  gaps: Gap[];
  next: number;
  /** Whether there may be events before the first that it holds. */
  hasEarlier: boolean;
}

export const PER_READ = 500;
export const KEPT = 3000;

export function extend(feed: Feed | undefined, page: EventPage, isFiltered: boolean): Feed {
  const [first] = page.events;
  // A page can also be cut short by its size, which shows only where every `seq` is wanted.
  const mayBeShort = !isFiltered || page.events.length === PER_READ;
  if (!feed) return { events: page.events, gaps: [], next: page.next, hasEarlier: mayBeShort && (first?.seq ?? 1) > 1 };
  if (!first) return page.next === feed.next ? feed : { ...feed, next: page.next };
  const events = [...feed.events, ...page.events].slice(-KEPT);
  const count = mayBeShort ? first.seq - feed.next - 1 : 0;
  const gap = { from: feed.events.at(-1)?.time ?? first.time, until: first.time, beforeSeq: first.seq, count };
  const gaps = [...feed.gaps, gap].filter((each) => each.count > 0 && each.beforeSeq > (events[0] as Event).seq);
  const hasEarlier = feed.hasEarlier || feed.events.length + page.events.length > KEPT;
  return { events, gaps, next: page.next, hasEarlier };
}
