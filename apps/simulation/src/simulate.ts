// The entry of the bundle.
import { messageOf } from '@troupe/core';
import { Outcome } from './outcome.js';
import { Play } from './play/play.js';
import { randomWeather, type Weather } from './weather.js';
import { World } from './world/world.js';

/** Far more than any seed takes that comes to rest. */
const MAX_TASKS = 200_000;

/** Runs one seed. Seeds must run one after another. */
export async function simulate(
  seed: number,
  focus?: Partial<Weather>,
  print?: (line: string) => void,
): Promise<Outcome> {
  const world = new World(seed);
  const outcome = new Outcome(print);
  const surprise = (error: unknown) => {
    if (!world.thread.alive) return;
    outcome.trace?.(String((error as Error | undefined)?.stack));
    outcome.fail('No surprise', `this reached the event loop: ${messageOf(error)}`);
  };
  const play = new Play(outcome, { ...randomWeather(world.random), ...focus });
  const afterTask = () => {
    if (world.tasks > MAX_TASKS) outcome.fail('Rest', `the team is still busy after ${MAX_TASKS} tasks.`);
  };
  world.post(world.outside.immediates, () => play.begin());
  process.on('unhandledRejection', surprise);
  await world.run(afterTask, surprise);
  process.off('unhandledRejection', surprise);
  if (!play.over) outcome.fail('Rest', 'all is still, but the team has not closed.');
  outcome.mix(world.tasks);
  outcome.count('scheduled tasks', world.tasks);
  outcome.count('simulated ms', Math.round(world.now));
  return outcome;
}
