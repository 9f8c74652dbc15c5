import { deepStrictEqual, ok, strictEqual } from 'node:assert';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Conversation, clientOf } from './client.js';
import { openLoop } from './open-loop.js';

const CONVERSATIONS = 1000;
const READS_PER_SECOND = 250;
const TICKETS_PER_SECOND = 10;
const SECONDS = 3;
/** So many are opened, or approved, at a time. */
const WAVE = 50;

const [url, account, dir, scale = '1'] = process.argv.slice(2) as [string, string, string, string?];
ok(url && account && dir, "Give a desk's URL, an approver's name:password, and an empty folder.");
const conversations = Math.ceil((CONVERSATIONS * Number(scale)) / WAVE) * WAVE;
const { call, complain, close } = clientOf(url, account);

/** The trial's own deadline bounds this. */
async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await sleep(10);
}

async function expectRefunded(tickets: Conversation[]): Promise<void> {
  await until(() => tickets.every(({ ended }) => ended));
  for (const { heard } of tickets) {
    strictEqual(heard.get('ticket.verdict')?.outcome, 'refunded');
    ok(heard.get('ticket.answered')?.text?.includes('We have refunded'), 'A ticket was not answered.');
  }
}

async function whileSpinning<Value>(name: string, work: () => Promise<Value>): Promise<Value> {
  const files = { begun: join(dir, `${name}-begun`), end: join(dir, `${name}-end`) };
  const spin = call('/admin/v1/ask', { to: 'spinner', type: 'spin', data: files });
  await until(() => existsSync(files.begun));
  const began = Date.now();
  const value = await work();
  const ended = Date.now();
  writeFileSync(files.end, '');
  const spun = JSON.parse(await spin).data;
  ok(spun.from <= began && spun.until >= ended, 'The agent did not spin all the while.');
  return value;
}

await expectRefunded([await complain('A-1')]);
const expected = await call('/tickets/A-1');
const reads = (seconds = SECONDS) =>
  openLoop(READS_PER_SECOND, seconds, async () => strictEqual(await call('/tickets/A-1'), expected));

await reads(SECONDS / 2);
const idle = await reads();

const open: Conversation[] = [];
while (open.length < conversations) {
  const wave = await Promise.all(Array.from({ length: WAVE }, (_, index) => complain(`B-${open.length + index + 1}`)));
  await until(() => wave.every(({ heard, ended }) => ended || heard.has('ticket.held')));
  open.push(...wave);
}
const holding = await reads();
const spinning = await whileSpinning('spinning', reads);

const fresh: Conversation[] = [];
let orders = 1;
const [working, tickets] = await whileSpinning('working', () =>
  Promise.all([
    reads(),
    openLoop(TICKETS_PER_SECOND, SECONDS, async () => fresh.push(await complain(`A-${++orders}`))),
  ]),
);
await expectRefunded(fresh);

strictEqual(open.filter(({ ended }) => !ended).length, conversations, 'Not all conversations stayed open.');
const decisions: { id: string }[] = JSON.parse(await call('/admin/v1/decisions?status=open'));
strictEqual(decisions.length, conversations);
while (decisions.length > 0) {
  await Promise.all(decisions.splice(0, WAVE).map(({ id }) => call('/admin/v1/decide', { id, choice: 'approve' })));
}
await expectRefunded(open);
const agents: { name: string; restarts: number }[] = JSON.parse(await call('/admin/v1/agents'));
deepStrictEqual(
  agents.filter(({ restarts }) => restarts > 0),
  [],
);

close();
console.log(JSON.stringify({ idle, holding, spinning, working, tickets }));
