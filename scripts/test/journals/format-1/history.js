// Runs the library until it has every kind of record, and dies by SIGKILL. The argument is `startTeam`'s `nats`, if any.
import { readFileSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { startTeam } from 'troupe';
import { serveA2A } from 'troupe/a2a';
import { scriptedModel } from 'troupe/testing';
import { counter, critic, HOUR, idler, library, reader, staff } from './agents.js';
import { CALLERS, PEER_URL, post, startPeer, tell } from './peer.js';

const DAY = 24 * HOUR;
const { now } = Date;
let shift = Date.parse('2025-01-01T09:00Z') - now();
Date.now = () => now() + shift;
os.hostname = () => 'front-desk';
syncBuiltinESMExports();

async function until(holds) {
  while (!(await holds())) await sleep(20);
}

const peer = await startPeer({ open: false });
const model = await scriptedModel(({ text }) =>
  text.includes('my fine')
    ? { calls: [{ name: 'waive', input: { usd: 4 } }] }
    : { thinking: 'Be brief.', text: 'Noted.' },
);
const start = (retention) =>
  startTeam(
    library(() => Promise.reject(new Error('The post is on strike.'))),
    {
      dir: 'team',
      nats: process.argv[2] && { servers: process.argv[2] },
      control: true,
      secrets: { RUN: 'the-first-run' },
      anthropic: model.anthropic,
      retention,
      log: { level: 'silent' },
    },
  );

// What happens in January has been trimmed, or has expired, by March.
let team = await start();
await team.publish('book.bought', { title: 'Emma', pages: 474 });
await team.spawn(reader, { input: { favourite: 'Emma' }, under: 'floor', role: 'staff' });
await team.workspace.addTask({ id: 'dust', title: 'Dust the shelves' });
await team.send('reader', 'task.given', { id: 'dust', result: 'Dusted.' });
await team.invite(counter, { role: 'staff', map: { 'sale.made': 'card.sold' }, quota: { messages: 100 } });
await team.publish('card.sold');
await team.idle();
await team.close();

shift += 60 * DAY;
team = await start({ maxAgeMs: 1000, recordMaxAgeMs: 1000 });
await until(async () => (await team.workspace.tasks()).length === 0);
await team.close();

team = await start();
const board = team.workspace;

await team.defineRole('visitor', { goal: 'Read.', observes: ['book.*'] });
await team.defineRole('cashier', staff);
await team.setRole('till', 'cashier');

await board.setObjective({ goal: 'Reopen the reading room.' });
await board.addTask({ id: 'count', title: 'Count the chairs' });
await board.addTask({ id: 'paint', title: 'Paint the room', dependsOn: ['count'] });
await board.addTask({ id: 'open', title: 'Open the doors', dependsOn: ['paint'] });
await team.send('reader', 'task.given', { id: 'count', result: 12 });
await team.send('reader', 'task.given', { id: 'paint' });
await board.requestDecision({ id: 'day', question: 'Which day?', options: ['Monday'], owner: 'dana', holds: ['open'] });
await board.writeArtifact({ name: 'poster', content: 'Soon.' });
await board.writeNote({ name: 'colour', content: { walls: 'green' } });
await board.writeArtifact({ name: 'poster', content: 'In March.', version: 1, sources: [{ note: 'colour' }] });

await team.configure('desk', { instructions: 'Help each member, in one line.' });
await team.setBudget({ tokens: 1_000_000 });
await team.ask('desk', 'message', { member: 'ann', text: 'I have moved to Elm Row.' });
await team.ask('desk', 'message', { member: 'ben', text: 'I like sea stories.' });
await team.send('desk', 'message', { member: 'cy', text: 'Please waive my fine.' });
await team.ask('intern', 'message', { text: 'Shelve Emma.' });
await team.send('intern', 'message', { text: 'Shelve Ødipus.' });
await team.idle();
await team.forget('desk', { conversation: 'ann' });

await team.publish('book.bought', { title: 'Ødipus 📚', pages: 80 }, { idempotencyKey: 'invoice-1' });
await team.publish('book.torn', 'Emma');
await team.publish('card.sold');
await team.publish('bell.set');
await team.publish('loan.begun');

const server = await serveA2A(team, { agents: ['clerk'], callers: CALLERS });
const { id: taskId } = await tell(server.urlOf('clerk'), 'Emma');
const { url, token } = JSON.parse(readFileSync('team/control.json', 'utf8'));
const dana = await post(`${url}/v1/people/give`, token, { name: 'dana' });
await post(`${url}/v1/participants/join`, token, { name: 'eve', lease: 'the-lease-of-eve-1', role: 'visitor' });

const called = (method, title) =>
  until(() => peer.calls.some((call) => call.method === method && call.title === title));
await board.addTask({ id: 'fetch', title: 'Lost', owner: 'branch' });
await until(async () => (await board.task('fetch')).status === 'ready');
await until(async () => (await team.deadLetters.list()).some(({ agent }) => agent === 'catalogue'));
await team.publish('copy.wanted', 'Persuasion');
await called('GetTask', 'Persuasion');
await team.invite(PEER_URL, {
  name: 'annex',
  role: 'staff',
  remote: { subscribes: ['copy.sought'], pollMs: 50 },
});
await team.publish('copy.sought', 'Sanditon');
await called('GetTask', 'Sanditon');
await team.remove('annex');
await called('CancelTask', 'Sanditon');

await team.invite(idler, { role: 'staff' });
team.ask('idler', 'review.asked', 'Emma', { timeoutMs: DAY }).catch(() => {});
await team.publish('review.ordered');
await until(async () => (await team.agents()).every(({ mailbox }) => mailbox === 0));
await team.invite(critic, { role: 'staff', replace: 'idler', drainMs: 0 });

await team.stop('counter');
await team.publish('card.sold');
team.subscribe('card.*', () => {}, { durable: 'accounts' })();
await team.publish('card.lost', 'ben');
await team.pause('till');
await team.publish('fine.due');
const voted = new Promise((resolve) => team.subscribe('vote.cast', resolve));
await team.publish('vote.opened');
await voted;
await until(async () => (await team.agents()).find(({ name }) => name === 'till').mailbox === 1);

const { head: auditHead } = await board.verifyAudit();
const { time } = await team.publish('power.cut');
writeFileSync('facts.json', JSON.stringify({ time, auditHead, taskId, danasToken: dana.token }));
process.kill(process.pid, 'SIGKILL');
