// @ts-check
import { ok, strictEqual } from 'node:assert';
import { Writable } from 'node:stream';
import { setEnvironmentData } from 'node:worker_threads';
import { startTeam } from 'troupe';
import definition, { FAILED_AT } from './team.js';

const [throws, exits, dir] = process.argv.slice(2);
ok(dir, 'Give the number of throws, the number of exits, and an empty folder for the journal.');

const cell = new BigInt64Array(new SharedArrayBuffer(8));
setEnvironmentData(FAILED_AT, cell);

// Each crash is logged as usual, but not to the terminal.
const stream = new Writable({ write: (_line, _encoding, done) => done() });
const team = await startTeam(definition, { dir, log: { stream } });
let failures = 0;
let lostThreads = 0;
team.subscribe('troupe.thread.lost', () => void lostThreads++);

/** @type {(by: 'throw' | 'exit', count: number) => Promise<number[]>} */
async function fail(by, count) {
  const times = [];
  while (times.length < count) {
    Atomics.store(cell, 0, 0n);
    const { ms, survived } = await team.ask('phoenix', 'fail', { by });
    strictEqual(survived, ++failures, 'The agent did not keep its state.');
    times.push(ms);
  }
  return times;
}

try {
  await fail('throw', Math.ceil(Number(throws) / 4));
  const sample = { throws: await fail('throw', Number(throws)), exits: await fail('exit', Number(exits)) };
  await team.idle();
  strictEqual((await team.agents())[0]?.restarts, failures);
  strictEqual(lostThreads, Number(exits));
  console.log(JSON.stringify(sample));
} finally {
  await team.close();
}
