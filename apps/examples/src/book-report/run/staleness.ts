import type { WindowResult } from 'troupe';

export const OBSERVERS = ['timekeeper', 'depth', 'grader'] as const;

/** How old, in ms, the answer and each observation were at a decision. One that had not come is absent. */
export type Ages = Partial<Record<(typeof OBSERVERS)[number] | 'answer', number>>;

export function agesAt(decidedAt: number, { trigger, arrived, latest }: WindowResult): Ages {
  const ages: Ages = { answer: decidedAt - trigger.time };
  for (const name of OBSERVERS) {
    const observation = name === 'timekeeper' ? latest[name] : arrived.findLast(({ source }) => source === name);
    if (observation) ages[name] = decidedAt - observation.time;
  }
  return ages;
}
