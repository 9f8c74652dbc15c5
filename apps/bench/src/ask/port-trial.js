// @ts-check
import { parentPort, Worker } from 'node:worker_threads';
import { timeRoundTrips } from './round-trips.js';

if (parentPort) {
  const port = parentPort;
  port.on('message', ({ n }) => port.postMessage({ n: n + 1 }));
} else {
  const worker = new Worker(new URL(import.meta.url));
  /** @type {(answer: { n: number }) => void} */
  let answered = () => {};
  worker.on('message', (answer) => answered(answer));
  await timeRoundTrips(
    (n) =>
      new Promise((resolve) => {
        answered = resolve;
        worker.postMessage({ n });
      }),
  );
  await worker.terminate();
}
