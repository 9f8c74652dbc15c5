import fc from 'fast-check';
import { expect, test } from 'vitest';
import { brief, taskLine } from '../src/rules/brief.js';
import { decided, withdrawn } from '../src/rules/decision.js';
import { checkPlan } from '../src/rules/plan.js';
import { added, afterEscalation, completed, escalationOf, handedOver, reviewed } from '../src/rules/task.js';

const seeded = { seed: 5, numRuns: 300 };
const act = { by: 'lead', time: 0 };
const IDS = ['a', 'b', 'c', 'd', 'e', 'f'];

function attempt(work) {
  try {
    return { value: work() };
  } catch (error) {
    expect(error.code).toBe('WORKSPACE_REFUSED');
    return { message: error.message };
  }
}

function canBeFinished(edges) {
  const done = new Set();
  for (const _ of edges) for (const [id, others] of edges) if (others.every((other) => done.has(other))) done.add(id);
  return done.size === edges.size;
}

test('a plan is refused just when it could never be finished, and the cycle that is shown is one', () => {
  const wishes = fc.array(fc.option(fc.subarray(IDS, { maxLength: 2 }), { freq: 2 }), { minLength: 6, maxLength: 6 });
  fc.assert(
    fc.property(fc.nat(6), wishes, (known, wished) => {
      const board = new Map(
        IDS.slice(0, known).map((id, at) => [id, { stage: 'open', dependsOn: IDS.slice(0, at).slice(-1) }]),
      );
      const specs = IDS.map((id, at) => ({ id, title: id, dependsOn: wished[at] ?? undefined }));
      const edges = new Map(specs.map(({ id, dependsOn }) => [id, dependsOn ?? board.get(id)?.dependsOn ?? []]));
      const { message } = attempt(() =>
        checkPlan({ add: specs.slice(known), change: specs.slice(0, known), cancel: [] }, board),
      );
      expect(message === undefined).toBe(canBeFinished(edges));
      if (!message) return;
      const cycle = message.match(/: (.*)\.$/)[1].split(' -> ');
      expect(cycle.at(-1)).toBe(cycle[0]);
      for (const [at, next] of cycle.slice(1).entries()) expect(edges.get(cycle[at])).toContain(next);
    }),
    seeded,
  );
});

test('a cycle longer than the call stack is deep is found, and shown in short', () => {
  const length = 50_000;
  const add = Array.from({ length }, (_, at) => ({ id: `t${at}`, title: '', dependsOn: [`t${(at + 1) % length}`] }));
  expect(() => checkPlan({ add, change: [], cancel: [] }, new Map())).toThrow('t17 -> … -> t0.');
});

test('a way through a cancelled task is no cycle', () => {
  const board = new Map([
    ['a', { stage: 'open', dependsOn: [] }],
    ['b', { stage: 'cancelled', dependsOn: ['a'] }],
    ['c', { stage: 'open', dependsOn: ['b'] }],
  ]);
  expect(() => checkPlan({ add: [], change: [{ id: 'a', dependsOn: ['c'] }], cancel: [] }, board)).not.toThrow();
});

test('of any answers and withdrawals, the first that is valid stands', () => {
  const answer = fc.record({ by: fc.constantFrom('dana', 'eve'), choice: fc.constantFrom('yes', 'no', 'odd', null) });
  fc.assert(
    fc.property(fc.array(answer), (answers) => {
      let decision = { id: 'q', owner: 'dana', options: ['yes', 'no'], status: 'open' };
      for (const [at, { by, choice }] of answers.entries()) {
        const close = () => (choice ? decided(decision, { by, choice }, at) : withdrawn(decision, by, at));
        decision = attempt(close).value ?? decision;
      }
      const first = answers.findIndex(({ by, choice }) => !choice || (by === 'dana' && choice !== 'odd'));
      expect([decision.closedAt ?? -1, decision.choice]).toEqual([first, answers[first]?.choice ?? undefined]);
    }),
    seeded,
  );
});

test('a person is asked after each maxRounds of rejections, and at no other time', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 5 }), fc.nat(15), (maxRounds, rejections) => {
      let task = added({ id: 't', title: '', owner: 'w', review: { maxRounds } }, 0, act);
      for (let round = 1; round <= rejections; round++) {
        task = completed({ ...task, status: 'claimed' }, 'w', round, null);
        task = reviewed({ ...task, status: 'review' }, { ...act, verdict: 'reject', findings: ['No.'] }, round);
        expect(escalationOf(task) !== undefined).toBe(round % maxRounds === 0);
        if (escalationOf(task)) task = afterEscalation(task, 'retry');
      }
      expect([task.retries, task.reviews.length]).toEqual([rejections, rejections]);
    }),
    seeded,
  );
});

test('handovers stay within their bounds, the newest is kept, and no worker is forgotten', () => {
  const handover = fc.tuple(fc.constantFrom(...IDS), fc.constantFrom(0, 0, 0, 0, 0, 0, 0, 0, 400_000, 1_100_000));
  fc.assert(
    fc.property(fc.array(handover, { minLength: 1, maxLength: 40, size: 'max' }), (handovers) => {
      let task = added({ id: 't', title: '' }, 0, act);
      for (const [time, [to, chars]] of handovers.entries()) {
        task = handedOver(task, { how: 'assigned', by: 'lead', to, context: 'x'.repeat(chars), time });
      }
      const kept = task.handovers.map(({ time }) => time);
      expect(kept).toEqual([...handovers.keys()].slice(-Math.min(kept.length, 20)));
      expect(kept.length === 1 || JSON.stringify(task.handovers).length <= 1_000_000).toBe(true);
      expect(new Set(task.workers)).toEqual(new Set(handovers.map(([to]) => to)));
    }),
    { ...seeded, numRuns: 20 },
  );
});

test('a brief accounts for every line, stays near its size, and no title can pass for another line', () => {
  const titles = fc.array(fc.oneof(fc.string({ unit: 'binary' }), fc.constant('x\n- forged')), { size: 'medium' });
  fc.assert(
    fc.property(fc.array(titles, { maxLength: 4 }), fc.nat(2000), (parts, maxChars) => {
      const lineOf = (title) => taskLine({ id: 't', title, status: 'ready', blockers: [], reviews: [] });
      const sections = parts.map((part) => ({ heading: 'Tasks', count: part.length, lines: part.map(lineOf) }));
      const text = brief(sections, maxChars);
      const items = text.split('\n').filter((line) => line.startsWith('- '));
      const counted = items.reduce((sum, line) => sum + Number(line.match(/^- and (\d+) more$/)?.[1] ?? 1), 0);
      expect(counted).toBe(parts.flat().length);
      expect(text.length).toBeLessThanOrEqual(maxChars + 120 * parts.length);
    }),
    seeded,
  );
});
