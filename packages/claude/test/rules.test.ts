import { renewalOf } from '@troupe/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isThinking } from '../src/content.js';
import { Limiter } from '../src/gateway/limiter.js';
import { charged, spentIn } from '../src/rules/budgets.js';
import { costOf, NO_TOKENS, PRICES } from '../src/rules/prices.js';
import { retryOf } from '../src/rules/retries.js';
import { TOOL_NAME, withMcpTools } from '../src/rules/toolbox.js';
import { messagesOf } from '../src/rules/transcript.js';

const seeded = { seed: 4, numRuns: 300 };

test('any tools of any servers get names that the API takes, each its own', () => {
  const name = fc.oneof(
    fc.constantFrom('read', 'read.file', 'read_file', 'x'.repeat(70)),
    fc.string({ unit: 'binary' }),
  );
  const servers = fc.array(fc.tuple(fc.constantFrom('a', 'a_', 'b'), fc.array(name)));
  fc.assert(
    fc.property(servers, (listed) => {
      const tools = listed.map(([server, names]) => [
        server,
        names.map((name) => ({ name, description: '', inputSchema: {} })),
      ]);
      const names = [...withMcpTools(new Map(), tools).keys()];
      expect(names).toHaveLength(listed.flatMap(([, each]) => each).length);
      for (const each of names) expect(each).toMatch(TOOL_NAME);
    }),
    seeded,
  );
});

test('thinking goes back only under exactly the messages that it was made under', () => {
  const steps = fc.array(fc.constantFrom('done', 'silent', 'failed', 'reconfigured', 'unbound', 'summary'), {
    maxLength: 25,
  });
  fc.assert(
    fc.property(steps, (turns) => {
      const entries = [];
      const add = (entry) => entries.push({ at: entries.length + 1, ...entry });
      let basis = 'a';
      for (const turn of turns) {
        if (turn === 'reconfigured') basis = basis === 'a' ? 'b' : 'a';
        if (turn === 'unbound' || turn === 'summary')
          add({ kind: turn, ...(turn === 'summary' && { content: [{ type: 'text', text: 'So far.' }] }) });
        const since = add({ kind: 'user', content: [{ type: 'text', text: `${entries.length}` }] });
        const sent = messagesOf(entries, basis);
        const signatureAt = (place) => JSON.stringify([basis, sent.slice(0, place)]);
        for (const [place, { role, content }] of sent.entries()) {
          expect(role).toBe(place % 2 === 0 ? 'user' : 'assistant');
          for (const block of content.filter(isThinking)) expect(block.signature).toBe(signatureAt(place));
        }
        const signature = signatureAt(sent.length);
        if (turn !== 'silent')
          add({
            kind: 'assistant',
            basis,
            content: [
              { type: 'thinking', signature },
              { type: 'text', text: 'Yes.' },
            ],
          });
        if (turn === 'failed') add({ kind: 'withdrawn', since });
      }
    }),
    { ...seeded, numRuns: 100 },
  );
});

test.each([
  ['hour', '2026-12-31T23:00:00Z', '2027-01-01T00:00:00Z'],
  ['day', '2028-02-28T10:00:00Z', '2028-02-29T00:00:00Z'],
  ['month', '2026-12-31T10:00:00Z', '2027-01-01T00:00:00Z'],
])('a budget by the %s renews on the stroke, and not when the clock is set back', (per, from, to) => {
  const [now, renewal, cost] = [Date.parse(from), Date.parse(to), { tokens: 5, turns: 1, usd: 2 }];
  const tally = charged({}, cost, now);
  expect(renewalOf({ per }, now)).toBe(renewal);
  expect([0, renewal - 1, renewal].map((time) => spentIn(tally, per, time).tokens)).toEqual([5, 5, 0]);
  expect(spentIn(tally, undefined, renewal)).toEqual(cost);
});

test.each([
  ['claude-haiku-4-5-20251001', { input: 1e6, output: 1e6 }, 6],
  ['claude-sonnet-5', { cacheRead: 1e6, cacheWrite: 1e6 }, 2.7],
  ['claude-haiku-5-5', { input: 100_000 }, 0.01],
  ['claude-haiku-5-5', { input: 200_000 }, 0.1],
  ['claude-fable-5-1', { cacheRead: 1e6 }, 0.25],
  ['constructor', { input: 1 }, undefined],
])('%s costs for %o: %s', (model, tokens, usd) => {
  expect(costOf(PRICES, model, { ...NO_TOKENS, ...tokens })).toBe(usd);
});

test.each([
  [{ status: 429 }, { 'retry-after': '7' }, { waitMs: 7000, together: true }],
  [{ status: 429 }, { 'retry-after': 'Thu, 01 Jan 1970 00:00:09 GMT' }, { waitMs: 9000, together: true }],
  [{ status: 503 }, { 'retry-after-ms': '40', 'retry-after': '1' }, { waitMs: 40, together: true }],
  [{ status: 429 }, { 'retry-after': 'soon' }, { waitMs: 1500, together: true }],
  [{ status: 429 }, { 'retry-after': '0' }, { waitMs: 1500, together: true }],
  [{ status: 500 }, {}, { waitMs: 1500, together: false }],
  [{ type: 'overloaded_error' }, {}, { waitMs: 1500, together: true }],
  [{}, {}, { waitMs: 1500, together: false }],
  [{ status: 429 }, { 'retry-after': '86400' }, undefined],
  [{ status: 500 }, { 'x-should-retry': 'false' }, undefined],
  [{ status: 400 }, {}, undefined],
  [{ type: 'invalid_request_error' }, {}, undefined],
])('the third failure %o with %o leads to %o', (failure, headers, retry) => {
  expect(retryOf({ ...failure, message: '', header: (name) => headers[name] }, 3, 0, 0.5)).toEqual(retry);
});

test('after a pause one request goes, and each that is taken lets one more go beside it', async () => {
  const limiter = new Limiter(3);
  const slots = [];
  const turn = () => new Promise(setImmediate);
  const early = await limiter.take(new AbortController().signal);
  limiter.pause(0);
  early.accepted();
  early.release();
  for (let n = 0; n < 6; n++) limiter.take(new AbortController().signal).then((slot) => slots.push(slot));
  const open = [];
  for (let n = 0; n < 4; n++) {
    await turn();
    open.push(slots.length);
    slots[Math.min(n, slots.length - 1)].accepted();
  }
  expect(open).toEqual([1, 2, 3, 3]);
});
