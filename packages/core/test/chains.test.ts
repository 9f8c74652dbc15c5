import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Chains, type Trail, trailAfter } from '../src/index.js';
import { between, check, range } from './check.js';

test('a trail says what a walk back through all the causes would find', () => {
  const anyCause = fc.record({ opened: fc.subarray(['a', 'b.*']), detached: fc.constantFrom(false, false, true) });
  check(
    fc.property(fc.array(anyCause, { minLength: 1 }), (causes) => {
      let trail: Trail | undefined;
      for (const [seq, { opened, detached }] of causes.entries()) {
        const cause = { seq, type: 'any', trail, ...(detached && { detached }) };
        const before = JSON.stringify(cause);
        trail = trailAfter(cause, opened);
        expect(JSON.stringify(cause)).toBe(before);
      }
      const root = causes.findLastIndex(({ detached }) => detached) + 1;
      const hops = causes.length - root;
      expect([trail?.root, trail?.hops]).toEqual(hops === 0 ? [undefined, undefined] : [root, hops]);
      for (const pattern of ['a', 'b.*']) {
        expect(trail?.windows?.[pattern] ?? -1).toBe(causes.findLastIndex(({ opened }) => opened.includes(pattern)));
      }
    }),
  );
});

test('what follows the news of a cut is marked so too, but what follows a timer is not a timer', () => {
  const trail: Trail = { afterCut: true, timer: { id: 'tick', token: 1 } };
  expect(trailAfter({ seq: 4, type: 'a', trail }, [])).toEqual({ root: 4, hops: 1, afterCut: true });
});

test('each chain is cut past its own limits, and only its first cut is announced', () => {
  const anyLimits = fc.record({ hops: between(3, 6), chainEvents: between(1, 8) });
  const anyEvent = fc.record({ root: between(0, 2), hops: between(1, 6), agent: fc.constantFrom('a', 'b', 'c') });
  check(
    fc.property(anyLimits, fc.array(anyEvent, { maxLength: 30, size: 'max' }), (limits, events) => {
      const chains = new Chains(limits);
      const cutRoots = new Set<number>();
      for (const [index, { root, hops, agent }] of events.entries()) {
        const chain = events.slice(0, index + 1).filter((event) => event.root === root);
        const tooMany = chain.filter((event) => event.hops <= limits.hops).length > limits.chainEvents;
        const limit = hops > limits.hops ? 'hops' : tooMany ? 'chainEvents' : undefined;
        const agents = [...new Set(chain.map((event) => event.agent))];
        expect(chains.extend({ root, hops }, agent)).toEqual(limit && { limit, agents, first: !cutRoots.has(root) });
        if (limit) cutRoots.add(root);
      }
    }),
  );
});

test('events that begin a chain are never cut', () => {
  const chains = new Chains({ hops: 1, chainEvents: 1 });
  expect(range(3).map(() => chains.extend({}, 'a'))).toEqual([undefined, undefined, undefined]);
});

test('a cut names at most twenty agents', () => {
  const chains = new Chains({ hops: 1, chainEvents: 49 });
  const cuts = range(50).map((index) => chains.extend({ root: 1, hops: 1 }, `agent-${index}`));
  expect(cuts.at(-1)?.agents).toHaveLength(20);
});

test('among a great many chains, one that keeps moving is remembered and an idle one is forgotten', () => {
  const chains = new Chains({ hops: 1, chainEvents: 1 });
  const extend = (root: number) => chains.extend({ root, hops: 1 }, 'a');
  const [moving, idle] = [-1, -2];
  extend(idle);
  for (const root of range(160_000)) {
    if (root % 40_000 === 0) extend(moving);
    extend(root);
  }
  expect(extend(moving)).toMatchObject({ limit: 'chainEvents', first: false });
  expect(extend(idle)).toBeUndefined();
});

test('a chain is forgotten once history is trimmed past its last move, and not before', () => {
  const chains = new Chains({ hops: 1, chainEvents: 1 });
  const extend = (root: number) => chains.extend({ root, hops: 1 }, 'a');
  const [unread, moving, idle] = [1, 2, 3];
  for (const root of [unread, moving, idle]) extend(root);
  for (const seq of [0, 5, 9]) chains.trimmed(seq, 10);
  expect(extend(unread)).toMatchObject({ limit: 'chainEvents' });
  extend(moving);
  chains.trimmed(10, 20);
  expect(extend(moving)).toMatchObject({ first: false });
  expect(extend(idle)).toBeUndefined();
});
