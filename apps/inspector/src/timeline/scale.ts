import type { Mark } from './scene.js';

/** A stretch of time across so many pixels. */
export interface Scale {
  from: number;
  until: number;
  width: number;
}

export const xOf = ({ from, until, width }: Scale, time: number) => ((time - from) / (until - from)) * width;

/** The part of a stretch of time that is in sight, in pixels, if any is. */
export function spanOf(scale: Scale, from: number, until: number): { x: number; width: number } | undefined {
  if (until < scale.from || from > scale.until) return undefined;
  const x = Math.max(0, xOf(scale, from));
  return { x, width: Math.max(1, Math.min(scale.width, xOf(scale, until)) - x) };
}

const STEPS = [10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 600_000];
const TICK_ROOM = 100;

export function ticksOf({ from, until, width }: Scale): { step: number; times: number[] } {
  const step = STEPS.find((each) => (each / (until - from)) * width >= TICK_ROOM) ?? 1_800_000;
  const first = Math.ceil(from / step);
  return { step, times: Array.from({ length: Math.floor(until / step) - first + 1 }, (_, at) => (first + at) * step) };
}

const MARK_ROOM = 6;
const WEIGHT = { runtime: 0, event: 1, late: 2, trouble: 3 };

export interface Spot {
  mark: Mark;
  x: number;
  /** How many events it stands for. */
  count: number;
  /** The pixels free to its right. */
  room: number;
}

/** The marks in sight. Of those that would cover each other, the one that matters most stands for all. */
export function spotsOf(marks: Mark[], scale: Scale, chosen?: number): Spot[] {
  const weigh = ({ event, kind }: Mark) => (event.seq === chosen ? 4 : WEIGHT[kind]);
  const spots: Spot[] = [];
  for (const mark of marks) {
    const x = xOf(scale, mark.event.time);
    if (x < 0 || x > scale.width) continue;
    const last = spots.at(-1);
    if (last && x - last.x < MARK_ROOM) {
      last.count++;
      if (weigh(mark) > weigh(last.mark)) last.mark = mark;
      continue;
    }
    if (last) last.room = x - last.x;
    spots.push({ mark, x, count: 1, room: scale.width - x });
  }
  return spots;
}
