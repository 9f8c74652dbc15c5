import { ok, strictEqual } from 'node:assert';
import { EventEmitter, once } from 'node:events';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { BroadcastChannel } from 'node:worker_threads';
import { Command } from 'commander';
import { defineTeam, startTeam } from 'troupe';
import { observer, owner, type Sighting, SPINNER_CHANNEL, spinner, WINDOW_MS } from './agents.js';

/**
 * A later trigger makes the hub close the windows that are overdue, which would hide a late timer. So windows open in
 * waves that are shorter than one window, and their deadlines come when no trigger does.
 */
const WAVE = 100;
const SPACING_MS = 7;

const [windows, dir] = new Command()
  .argument('<windows>', 'how many windows to open', Number)
  .argument('[dir]', 'an empty folder for a synced journal')
  .parse().processedArgs as [number, string | undefined];

const spinners = Array.from({ length: availableParallelism() }, (_, core) => ({
  agent: spinner,
  name: `spinner-${core}`,
}));
const team = await startTeam(defineTeam({ name: 'window', children: [owner, observer, ...spinners] }), { dir });
const channel = new BroadcastChannel(SPINNER_CHANNEL);

try {
  const sightings: Sighting[] = [];
  const arrivals = new EventEmitter();
  team.subscribe('window.seen', ({ data }) => {
    sightings.push(data);
    arrivals.emit('sighting');
  });

  const stops: Int32Array[] = [];
  const spinning = new Promise<void>((resolve) => {
    channel.onmessage = (message) => {
      if (stops.push((message as { data: Int32Array }).data) === spinners.length) resolve();
    };
  });
  const spun = Promise.all(spinners.map(({ name }) => team.ask(name, 'spin')));
  await spinning;

  for (let opened = 0; opened < windows; ) {
    const wave: Promise<unknown>[] = [];
    while (wave.length < WAVE && opened < windows) {
      wave.push(team.publish('question', { n: opened++ }));
      await sleep(SPACING_MS);
    }
    await Promise.all(wave);
    while (sightings.length < opened) await once(arrivals, 'sighting');
  }
  for (const stop of stops) Atomics.store(stop, 0, 1);
  const spins = await spun;
  await team.idle();

  strictEqual(sightings.length, windows, `${windows} windows opened, but the owner saw ${sightings.length} close.`);
  sightings.forEach(({ n, openedAt, closedAt, seenAt }, index) => {
    strictEqual(n, index, `The owner saw window ${n} in the place of window ${index}.`);
    ok(closedAt >= openedAt + WINDOW_MS, `Window ${n} closed after only ${closedAt - openedAt} ms.`);
    const crowded = spins.every(({ from, until }) => from <= openedAt && seenAt <= until);
    ok(crowded, `A spinner did not spin through all of window ${n}.`);
  });

  const lateness = (moment: 'closedAt' | 'seenAt'): number[] =>
    sightings.map((sighting) => sighting[moment] - sighting.openedAt - WINDOW_MS);
  console.log(JSON.stringify({ hub: lateness('closedAt'), owner: lateness('seenAt') }));
} finally {
  channel.close();
  await team.close();
}
