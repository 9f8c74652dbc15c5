import { read } from '../api/client.js';
import { useFold } from '../api/use-read.js';
import { extend, type Feed, PER_READ } from './feed.js';
import { WINDOW_CLOSED } from './scene.js';

const MAX_DATA_CHARS = 1000;
const WINDOWS_PER_READ = 50;
const MAX_WINDOW_CHARS = 50_000;

export function useFeed(type: string, paused: boolean) {
  return useFold<Feed>(type, { everyMs: 500, paused }, async (feed, signal) => {
    const query = { after: feed?.next, last: PER_READ, maxDataChars: MAX_DATA_CHARS, type: type || undefined };
    const page = await read('/v1/events', query, signal);
    if (page.events.some((event) => event.type === WINDOW_CLOSED && event.cut)) {
      // A window's data holds whole events, so it is often cut, and it is what says who was missing or late.
      const whole = { ...query, type: WINDOW_CLOSED, last: WINDOWS_PER_READ, maxDataChars: MAX_WINDOW_CHARS };
      const bySeq = new Map((await read('/v1/events', whole, signal)).events.map((event) => [event.seq, event]));
      page.events = page.events.map((event) => bySeq.get(event.seq) ?? event);
    }
    return extend(feed, page, type !== '');
  });
}
