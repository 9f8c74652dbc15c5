import { Command } from 'commander';
import { createActor } from 'xstate';
import { timeDeliveries } from './stopwatch.js';
import { SUBSCRIBERS, type Tally } from './tally.js';
import { type Tick, tallyMachine } from './tally-machine.js';

const [warmUp, events] = new Command()
  .argument('<warm-up>', 'events before the clock starts', Number)
  .argument('<events>', 'events that are timed', Number)
  .parse().processedArgs as [number, number];

const actors = Array.from({ length: SUBSCRIBERS }, () => createActor(tallyMachine).start());

function deliver(first: number, last: number): Tally[] {
  for (let n = first; n <= last; n++) {
    const tick: Tick = { type: 'tick', data: { n } };
    for (const actor of actors) actor.send(tick);
  }
  return actors.map((actor) => actor.getSnapshot().context);
}

await timeDeliveries(deliver, warmUp, events);
