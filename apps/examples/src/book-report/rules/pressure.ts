import type { Data } from '../events.js';

const SECONDS_KEPT_PER_TOPIC = 45;
const HIGH_AT = 45;
const MEDIUM_AT = 75;

/** Pressure comes from what the present topic can still spend, once time is put by for each topic to come. */
export function readClock(exactSecondsLeft: number, topicsToCome: number): Data<'observation.time'> {
  const secondsLeft = Math.max(0, Math.round(exactSecondsLeft));
  const spareSeconds = Math.max(0, secondsLeft - topicsToCome * SECONDS_KEPT_PER_TOPIC);
  const pressure = spareSeconds <= HIGH_AT ? 'high' : spareSeconds <= MEDIUM_AT ? 'medium' : 'low';
  return { secondsLeft, spareSeconds, pressure };
}
