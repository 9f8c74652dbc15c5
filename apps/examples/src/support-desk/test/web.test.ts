import { once } from 'node:events';
import { createServer } from 'node:http';
import { startDesk } from '@desk/test/start.js';
import { deskApp } from '@desk/web/app.js';
import { openHistory } from '@desk/web/history.js';
import { login } from '@desk/web/login.js';
import { takePort } from '@desk/web/port.js';
import type { Script } from 'troupe/testing';
import { expect, onTestFinished, test } from 'vitest';

const as = (account: string) => ({ authorization: `Basic ${btoa(account)}` });

async function openDesk(script?: Script) {
  const { team, model } = await startDesk({}, script);
  const history = openHistory(':memory:');
  const { app, streams } = deskApp(team, history, login('dana:one,sam:two'));
  const server = createServer(app);
  const url = await takePort(server, { host: '127.0.0.1', port: 0 });
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await once(server, 'close');
  });
  const post = (path: string, body: unknown, headers = {}) =>
    fetch(url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  return { team, model, history, streams, post, get: (path: string, headers = {}) => fetch(url + path, { headers }) };
}

/** A whole stream's events. */
async function heard(response: Response | Promise<Response>) {
  const events = (await (await response).text()).matchAll(/^event: (.*)\ndata: (.*)$/gm);
  return [...events].map(([, type, data]) => ({ type, ...JSON.parse(data as string) }));
}

test('an answer streams in pieces, and its verdict is saved', async () => {
  const { post, get } = await openDesk();
  const events = await heard(post('/tickets/1', { text: 'Order A-7 arrived broken.' }));
  const pieces = events.filter(({ type }) => type === 'text').map(({ delta }) => delta);

  expect(pieces.length).toBeGreaterThan(1);
  expect(events.at(-1)).toMatchObject({ type: 'ticket.answered', text: pieces.join('') });
  expect(await (await get('/tickets/1')).json()).toMatchObject({
    history: [{ type: 'ticket.message' }, { data: { outcome: 'refunded' } }, { type: 'ticket.answered' }],
  });
});

test('a message that is sent again with its key gets the first answer, and costs nothing', async () => {
  const { post, model } = await openDesk();
  const send = (text: string) => post('/tickets/1', { text }, { 'idempotency-key': 'k' });
  const first = await heard(send('Order A-7 arrived broken.'));
  const requests = model.requests.length;

  expect(await heard(send('Order A-7 arrived broken.'))).toEqual(first.filter(({ type }) => type !== 'text'));
  expect((await send('Something else.')).status).toBe(409);
  expect(model.requests).toHaveLength(requests);
});

test('an event that the subscription gives twice is saved once', () => {
  const history = openHistory(':memory:');
  const verdict = { seq: 7, time: 0, type: 'ticket.verdict', data: { ticket: '1', outcome: 'refunded' } };

  expect([history.save(verdict), history.save(verdict)]).toEqual([true, false]);
  expect(history.of('1')).toEqual([verdict]);
});

test('only the person who is logged in as Dana approves, and the caller then gets the answer', async () => {
  const { team, post, get } = await openDesk();
  const stream = await post('/tickets/1', { text: 'Order B-7 arrived broken.' });
  const { id } = (await team.waitFor('troupe.decision.requested')).data;
  await team.waitFor('ticket.held');
  const approve = async (account: string) =>
    (await post('/admin/v1/decide', { id, choice: 'approve' }, as(account))).status;

  expect((await get('/admin/')).status).toBe(401);
  expect([await approve('dana:two'), await approve('sam:two'), await approve('dana:one')]).toEqual([401, 409, 200]);
  const types = (await heard(stream)).map(({ type }) => type).filter((type) => type !== 'text');
  expect(types).toEqual(['accepted', 'ticket.held', 'ticket.verdict', 'ticket.answered']);
});

test('a turn that fails ends its stream, and the caller is not shown why', async () => {
  const { post } = await openDesk([{ error: { status: 401, message: 'A detail of our account.' } }]);
  const [{ seq }, ...rest] = await heard(post('/tickets/1', { text: 'Hello.' }));

  expect(rest).toEqual([{ type: 'ticket.failed', ticket: '1', upTo: seq }]);
});

test('a bad ticket is refused, and none is made', async () => {
  const { post, get } = await openDesk();
  for (const body of [{}, [], { text: '' }, { text: 7 }, { text: 'x'.repeat(10_001) }, 'no object']) {
    expect((await post('/tickets/1', body)).status).toBe(400);
  }
  expect((await post('/tickets/a%20b', { text: 'Hello.' })).status).toBe(400);
  expect((await post('/tickets/1', { text: 'x'.repeat(200_000) })).status).toBe(413);
  expect((await get('/tickets/1')).status).toBe(404);
});

test('a desk that closes tells a waiting caller to come again', async () => {
  const { post, streams } = await openDesk(() => new Promise(() => {}));
  const stream = await post('/tickets/1', { text: 'Hello.' });
  streams.close();

  expect((await heard(stream)).map(({ type }) => type)).toEqual(['accepted', 'reconnect']);
});

test("the desk is unhealthy while its own budget is spent, and not for one ticket's", async () => {
  const { team, post, get } = await openDesk();
  await team.setBudget({ tokens: 1 }, { name: 'triage', conversation: '1' });
  await post('/tickets/1', { text: 'What was order A-7?' }, { accept: 'application/json' });
  await team.waitFor('troupe.budget.spent');
  expect((await get('/health')).status).toBe(200);

  await team.setBudget({ tokens: 1 });
  const response = await get('/health');
  expect([response.status, await response.json()]).toEqual([503, { ok: false, problems: ['budget-spent'] }]);
});
