import { checkTallies, SUBSCRIBERS, type Tally } from './tally.js';

/** Publishes the ticks from `first` to `last`, and returns each subscriber's tally once all have confirmed. */
export type Deliver = (first: number, last: number) => Tally[] | Promise<Tally[]>;

/** Warms up, times `events` ticks, checks them, and prints the trial's line. */
export async function timeDeliveries(deliver: Deliver, warmUp: number, events: number): Promise<void> {
  checkTallies(await deliver(1, warmUp), warmUp);
  const began = performance.now();
  const tallies = await deliver(warmUp + 1, warmUp + events);
  const ms = performance.now() - began;
  checkTallies(tallies, warmUp + events);
  console.log(JSON.stringify({ ms, deliveries: events * SUBSCRIBERS }));
}
