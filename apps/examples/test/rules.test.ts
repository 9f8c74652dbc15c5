import { describe, expect, test } from 'vitest';
import type { Grade } from '../src/book-report/events.js';
import { decide } from '../src/book-report/rules/decision.js';
import { rateDepth } from '../src/book-report/rules/depth.js';
import { finalGrade, runningGrade } from '../src/book-report/rules/grade.js';
import { readClock } from '../src/book-report/rules/pressure.js';

describe('the depth heuristic', () => {
  const filler = 'I really liked this book because it was very good, and honestly a lot of interesting stuff happened.';
  test.each([
    ['nothing', '', 1],
    ['a few words', 'It is about Meg.', 1],
    ['long filler', `${filler} Overall I think people should read it, since the characters are pretty cool.`, 1],
    ['one word many times', 'because '.repeat(200), 1],
    ['one sentence many times', 'Meg learns that love shows the way because Camazotz is evil and dark. '.repeat(20), 1],
    ['a list of keywords', 'Meg Calvin Camazotz tesseract love because therefore shows symbolizes learns however', 1],
    [
      'a reason about something else',
      'My bicycle broke on Tuesday because the chain was rusty and the shop was shut.',
      1,
    ],
    ['a retelling', 'Meg, Calvin and Charles Wallace travel to Camazotz to look for her father.', 2],
    [
      'a reason and an insight',
      'Meg resists IT because she is stubborn, which shows that a flaw can become a strength.',
      3,
    ],
    [
      'an argument with no because',
      'Camazotz represents conformity: although nobody there suffers, nobody chooses anything either.',
      3,
    ],
    ['shouting', 'MEG RESISTS IT BECAUSE SHE IS STUBBORN, WHICH SHOWS THAT A FLAW CAN BECOME A STRENGTH', 3],
  ])('rates %s', (_what, text, rating) => {
    expect(rateDepth(text)).toMatchObject({ rating, recommends: rating === 3 ? 'move-on' : 'probe' });
  });
});

test.each([
  [300, 4, { secondsLeft: 300, spareSeconds: 120, pressure: 'low' }],
  [120, 1, { secondsLeft: 120, spareSeconds: 75, pressure: 'medium' }],
  [120, 0, { secondsLeft: 120, spareSeconds: 120, pressure: 'low' }],
  [120, 4, { secondsLeft: 120, spareSeconds: 0, pressure: 'high' }],
  [45.2, 0, { secondsLeft: 45, spareSeconds: 45, pressure: 'high' }],
  [-3, 0, { secondsLeft: 0, spareSeconds: 0, pressure: 'high' }],
])('with %d s left and %d topics to come, the clock reads %o', (seconds, topics, reading) => {
  expect(readClock(seconds, topics)).toEqual(reading);
});

describe('the decision', () => {
  const [thin, fair] = [{ rating: 1, recommends: 'probe' } as const, { rating: 2, recommends: 'probe' } as const];
  const deep = { rating: 3, recommends: 'move-on' } as const;
  const [calm, hurry, lastGasp] = [readClock(200, 0), readClock(30, 0), readClock(10, 0)];
  test.each([
    ['moves on from a deep answer', deep, calm, false, 'move-on', /deep enough/],
    ['probes a fair answer when there is time', fair, calm, false, 'probe', /clock allows/],
    ['probes when the clock has not been heard from', thin, undefined, false, 'probe', /depth says probe/],
    ['probes a topic only once', thin, calm, true, 'move-on', /one probe/],
    ['does not wait for a slow expert', undefined, calm, false, 'move-on', /no rating came in time/],
    ['probes a thin answer in spite of the clock', thin, hurry, false, 'probe', /hurry\. Depth wins.*30 s/],
    ['lets a fair answer stand in a hurry', fair, hurry, false, 'move-on', /hurry\. The clock wins/],
    ['leaves a thin answer when no probe would fit', thin, lastGasp, false, 'move-on', /clock wins: only 10 s/],
  ])('%s', (_what, depth, clock, probed, action, reason) => {
    expect(decide({ depth, clock, probed })).toEqual({ action, reason: expect.stringMatching(reason) });
  });
});

describe('the grade', () => {
  const topics = ['characters', 'setting', 'plot', 'theme', 'opinion'] as const;
  test.each<[Grade['ratings'][number]['rating'][], string, string]>([
    [[3, 3, 3, 3, 2], 'A', 'A'],
    [[3, 2, 2, 2, 2], 'B', 'B'],
    [[2, 2, 2, 1, 1], 'C', 'C'],
    [[1, 1, 1, 1, 1], 'D', 'D'],
    [[3], 'A', 'F'],
    [[], 'F', 'F'],
  ])('for ratings %j runs at %s and ends at %s', (given, running, final) => {
    const ratings = topics.flatMap((topic, index) => (given[index] ? [{ topic, rating: given[index] }] : []));
    expect([runningGrade(ratings).letter, finalGrade(ratings).letter]).toEqual([running, final]);
  });

  test("takes a topic's best rating", () => {
    const ratings = ([1, 3, 2] as const).map((rating) => ({ topic: 'plot' as const, rating }));
    expect(runningGrade(ratings).score).toBe(3);
  });
});
