import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Letter, WINDOW_LIMITS, WindowFold, type WindowResult, type WindowSpec } from '../src/index.js';
import { between, check, range } from './check.js';

const SPEC = { opensOn: 'answer', collects: 'seen.*', ms: 10, expects: ['depth', 'grader'] };

function letter(seq: number, time: number, type: string, source = 'student', trigger?: number): Letter {
  const event = { seq, type, data: {}, source, time };
  return trigger === undefined ? { event } : { event, trail: { windows: { answer: trigger } } };
}

/** Keeps the time as the hub does, and goes on from a stored snapshot before each letter that `restores` picks. */
function play(spec: WindowSpec, letters: Letter[], restores = (_seq: number) => false): WindowResult[] {
  let fold = new WindowFold(spec);
  const results: WindowResult[] = [];
  const close = (trigger: number) => results.push(fold.close(trigger)?.result as WindowResult);
  const closeDue = (now: number) => {
    while (fold.next && fold.next.deadline <= now) close(fold.next.trigger);
  };
  for (const next of letters) {
    if (restores(next.event.seq)) fold = new WindowFold(spec, JSON.parse(JSON.stringify(fold.snapshot())));
    closeDue(next.event.time);
    fold.observe(next, 1).forEach(close);
  }
  closeDue(Infinity);
  return results;
}

/** Works out each window from the whole history at once. `end` counts the letters that came before its close. */
function model({ ms, expects = [], closeEarly }: WindowSpec, letters: Letter[]): WindowResult[] {
  const events = (list: Letter[]) => list.map(({ event }) => event);
  const seen = letters.filter(({ event }) => event.type.startsWith('seen.'));
  const missingFrom = (list: Letter[]) => expects.filter((name) => !list.some(({ event }) => event.source === name));
  const windows = events(letters)
    .filter(({ type }) => type === 'answer')
    .map((trigger) => {
      const inTime = ({ event }: Letter) => event.time < trigger.time + ms;
      const own = seen.filter(
        (each) => each.event.seq > trigger.seq && (each.trail?.windows?.answer ?? trigger.seq) === trigger.seq,
      );
      const timely = own.filter(inTime);
      const completing = closeEarly && timely.find((_, at) => missingFrom(timely.slice(0, at + 1)).length === 0);
      const end = completing ? completing.event.seq : letters.filter(inTime).length;
      const arrived = own.filter(({ event }) => event.seq <= end);
      const tooLate = own.filter(({ event, trail }) => event.seq > end && trail);
      return { trigger, end, early: Number(Boolean(completing)), arrived, tooLate };
    })
    .sort((a, b) => a.end - b.end || b.early - a.early);
  return windows.map(({ trigger, end, arrived }, at) => {
    const soFar = seen.filter(({ event }) => event.seq <= end);
    const sinceLastClose = soFar.filter(({ event }) => event.seq > (windows[at - 1]?.end ?? 0));
    return {
      trigger,
      arrived: events(arrived),
      missing: missingFrom(arrived),
      late: events(sinceLastClose.filter((each) => windows.some(({ tooLate }) => tooLate.includes(each)))),
      latest: Object.fromEntries(events(soFar).map((event) => [event.source, event])),
    };
  });
}

const anySpec = fc.record({ ms: between(1, 15), closeEarly: fc.boolean() }).map((given) => ({ ...SPEC, ...given }));

const anyLetters = fc
  .array(
    fc.record({
      afterMs: between(0, 3),
      type: fc.constantFrom('answer', 'seen.depth', 'seen.grade', 'seen.time', 'other'),
      source: fc.constantFrom('depth', 'grader', '__proto__'),
      answersBack: between(0, 3),
    }),
    { maxLength: 40, size: 'max' },
  )
  .map((drafts) => {
    const letters: Letter[] = [];
    for (const { afterMs, type, source, answersBack } of drafts) {
      const cause = letters.filter(({ event }) => event.type === 'answer').reverse()[answersBack];
      const time = (letters.at(-1)?.event.time ?? 0) + afterMs;
      letters.push(letter(letters.length + 1, time, type, source, cause?.event.seq));
    }
    return letters;
  });

test('windows hold what the whole history says they should', () => {
  check(fc.property(anySpec, anyLetters, (spec, all) => void expect(play(spec, all)).toEqual(model(spec, all))));
});

test('going on from a snapshot, at any points, changes no window', () => {
  check(
    fc.property(anySpec, anyLetters, fc.func(fc.boolean()), (spec, letters, restores) => {
      expect(play(spec, letters, restores)).toEqual(model(spec, letters));
    }),
  );
});

test("a slow observer is missing from its own window, and late in the next, where it does not count as that one's", () => {
  const letters = [
    letter(1, 0, 'answer'),
    letter(2, 9, 'seen.grade', 'grader', 1),
    letter(3, 9, 'answer'),
    letter(4, 10, 'seen.depth', 'depth', 1),
    letter(5, 11, 'seen.time', 'clock'),
  ];
  expect(play(SPEC, letters)).toMatchObject([
    { trigger: { seq: 1 }, arrived: [{ seq: 2 }], missing: ['depth'], late: [] },
    { trigger: { seq: 3 }, arrived: [{ seq: 5 }], missing: ['depth', 'grader'], late: [{ seq: 4 }] },
  ]);
});

test('an event at the deadline is late even if the window has not been closed yet, and a window closes once', () => {
  const fold = new WindowFold(SPEC);
  fold.observe(letter(1, 0, 'answer'), 1);
  fold.observe(letter(2, 10, 'seen.depth', 'depth', 1), 1);
  fold.observe(letter(3, 10, 'seen.time', 'clock'), 1);
  expect([fold.openCount, fold.next]).toEqual([1, { trigger: 1, deadline: 10 }]);
  expect(fold.close(1)?.result).toMatchObject({ arrived: [], late: [{ seq: 2 }] });
  expect([fold.close(1), fold.openCount, fold.next]).toEqual([undefined, 0, undefined]);
});

test('an event that both opens and is collected goes into the earlier windows, not its own', () => {
  const results = play({ ...SPEC, collects: ['other', 'answer'] }, [letter(1, 0, 'answer'), letter(2, 1, 'answer')]);
  expect(results).toMatchObject([{ arrived: [{ seq: 2 }] }, { arrived: [] }]);
});

test.each(['question', 'constructor'])('a window on %s ignores causes that opened other kinds of window', (opensOn) => {
  const letters = [letter(1, 0, opensOn), letter(2, 1, 'seen.depth', 'depth', 99)];
  expect(play({ ...SPEC, opensOn }, letters)).toMatchObject([{ arrived: [{ seq: 2 }], late: [] }]);
});

test.each([
  ['events', WINDOW_LIMITS.events, 1],
  ['bytes', 4, WINDOW_LIMITS.bytes / 4],
])('a window that is full of %s counts what it leaves out, and still knows who answered', (_limit, fits, bytes) => {
  const fold = new WindowFold(SPEC);
  fold.observe(letter(1, 0, 'answer'), 1);
  for (const trigger of [1, -1]) {
    for (const at of range(fits + 1))
      fold.observe(letter(2, 0, 'seen.it', at < fits ? 'depth' : 'grader', trigger), bytes);
  }
  const { arrived, late, missing, dropped } = fold.close(1)?.result ?? {};
  expect([arrived?.length, late?.length, missing, dropped]).toEqual([fits, fits, [], 2]);
});

test('past the limit on sources, `latest` forgets the one that has been silent longest', () => {
  const sources = ['first', 'second', ...range(WINDOW_LIMITS.sources - 2).map(String), 'first', 'last'];
  const letters = [...sources.map((source) => letter(1, 0, 'seen.it', source)), letter(2, 0, 'answer')];
  const kept = new Set(Object.keys(play(SPEC, letters)[0]?.latest ?? {}));
  expect([kept.size, kept.has('first'), kept.has('second')]).toEqual([WINDOW_LIMITS.sources, true, false]);
});

test('past the limit on open windows, the oldest closes early', () => {
  const fold = new WindowFold(SPEC);
  expect(range(WINDOW_LIMITS.open + 1).flatMap((at) => fold.observe(letter(at + 1, 0, 'answer'), 1))).toEqual([1]);
});
