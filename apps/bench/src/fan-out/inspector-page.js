// @ts-check
// Asks the control API what `apps/inspector` asks for one view, and as often. It draws nothing.
import { ok } from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [dir = '', view] = process.argv.slice(2);
const { url, token } = JSON.parse(readFileSync(join(dir, 'control.json'), 'utf8'));
process.once('disconnect', () => process.exit(0));

/** @param {string} route */
async function request(route) {
  const response = await fetch(`${url}/v1/${route}`, { headers: { authorization: `Bearer ${token}` } });
  ok(response.ok, `${route} was answered with ${response.status}.`);
  return response;
}

/** @type {(route: string) => Promise<any>} */
const read = async (route) => (await request(route)).json();

/**
 * Resolves after the first answer, and goes on. Like the page, it asks a slow team less often.
 * @param {number} everyMs
 * @param {() => Promise<unknown>} ask
 */
async function poll(everyMs, ask) {
  const began = performance.now();
  await ask();
  const breather = Math.min(2 * (performance.now() - began), 3000);
  void sleep(Math.max(everyMs, breather)).then(() => poll(everyMs, ask));
}

async function watch() {
  const { body } = await request('watch?name=agent-0');
  ok(body);
  void body.pipeTo(new WritableStream()).then(() => ok(false, 'The watch ended while the team ran.'));
}

let after = 0;
async function readEvents() {
  after = (await read(`events?after=${after}&last=500&maxDataChars=1000`)).next;
}

await Promise.all([
  poll(1000, () => read('team')),
  poll(1000, () => read('tree')),
  poll(2000, () => read('health')),
  ...(view === 'timeline'
    ? [poll(500, readEvents)]
    : [poll(2000, () => read('agent?name=agent-0')), read('statechart?name=agent-0'), watch()]),
]);
process.send?.('open');
