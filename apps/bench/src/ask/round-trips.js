// @ts-check
import { ok, strictEqual } from 'node:assert';

/**
 * Times one round trip after another, for as long as the command line says, and prints the trial's line.
 * @param {(n: number) => Promise<{ n: number }>} trip Must be answered with `n + 1`.
 */
export async function timeRoundTrips(trip) {
  const [warmUpMs = 0, timedMs = 0] = process.argv.slice(2).map(Number);
  ok(warmUpMs > 0 && timedMs > 0, 'Give the milliseconds to warm up for, and those to time.');
  let n = 0;

  /** @param {number} ms */
  async function stretch(ms) {
    const microseconds = [];
    for (const end = performance.now() + ms; performance.now() < end; n++) {
      const began = performance.now();
      const answer = await trip(n);
      microseconds.push(Math.round((performance.now() - began) * 10_000) / 10);
      strictEqual(answer.n, n + 1);
    }
    return microseconds;
  }

  await stretch(warmUpMs);
  console.log(JSON.stringify(await stretch(timedMs)));
}
