// What the timeline shows of some events: whose lane each is in, what it answered, and the collection windows.
import type { Event } from './feed.js';

export const WINDOW_CLOSED = 'troupe.window.closed';

export type Kind = 'event' | 'runtime' | 'trouble' | 'late';

export interface Mark {
  event: Event;
  lane: string;
  kind: Kind;
  /** When the event that an agent answered with this one came. The time between is its wait and its work. */
  since?: number;
}

export interface Window {
  seq: number;
  owner: string;
  from: number;
  until: number;
  /** Unknown if the event's data was too large to fetch. */
  heard?: number;
  missing: string[];
}

export interface Scene {
  marks: Mark[];
  lanes: Map<string, Mark[]>;
  windows: Window[];
}

const TROUBLE =
  /^troupe\.(agent\.(crashed|failed)|dead-letter|denied|thread\.lost|machine\.refused|supervisor\.gave-up|budget\.spent|journal\.stalled)$/;

/** What the runtime says of an agent goes in that agent's lane. */
function laneOf({ source, type, to, data }: Event): string {
  if (source !== 'troupe') return source;
  const about: unknown = type.startsWith('troupe.') ? (data?.agent ?? to) : to;
  return typeof about === 'string' ? about : source;
}

/**
 * A window lists its latecomers only when the next one closes. Until then, one is known as the first thing that an
 * agent which was missing publishes because of the window's trigger.
 */
function lateOnes(events: Event[], bySeq: Map<number, Event>): Set<number> {
  const late = new Set<number>();
  const awaited = new Map<number, Set<string>>();
  for (const event of events) {
    if (event.type === WINDOW_CLOSED && event.data) {
      for (const { seq } of event.data.late) late.add(seq);
      if (event.data.missing.length > 0) awaited.set(event.data.trigger.seq, new Set(event.data.missing));
    } else if (awaited.size > 0 && event.to === undefined) {
      let cause = event.cause;
      while (cause !== undefined && !awaited.has(cause) && bySeq.get(cause)?.type !== WINDOW_CLOSED) {
        cause = bySeq.get(cause)?.cause;
      }
      if (cause !== undefined && awaited.get(cause)?.delete(event.source)) late.add(event.seq);
    }
  }
  return late;
}

function windowOf({ seq, to, time, data, cause }: Event, bySeq: Map<number, Event>): Window[] {
  const trigger: Event | undefined = data?.trigger ?? bySeq.get(cause ?? 0);
  if (!trigger || to === undefined) return [];
  return [
    { seq, owner: to, from: trigger.time, until: time, heard: data?.arrived.length, missing: data?.missing ?? [] },
  ];
}

export function sceneOf(events: Event[]): Scene {
  const bySeq = new Map(events.map((event) => [event.seq, event]));
  const late = lateOnes(events, bySeq);
  const lanes: Scene['lanes'] = new Map();
  const marks = events.map((event): Mark => {
    const { seq, type, source, cause } = event;
    const isRuntime = source === 'troupe' || type.startsWith('troupe.');
    const kind = late.has(seq) ? 'late' : TROUBLE.test(type) ? 'trouble' : isRuntime ? 'runtime' : 'event';
    const since = source === 'troupe' ? undefined : bySeq.get(cause ?? 0)?.time;
    const mark: Mark = { event, lane: laneOf(event), kind, since };
    if (!lanes.get(mark.lane)?.push(mark)) lanes.set(mark.lane, [mark]);
    return mark;
  });
  const closings = events.filter(({ type }) => type === WINDOW_CLOSED);
  return { marks, lanes, windows: closings.flatMap((event) => windowOf(event, bySeq)) };
}
