import { expect, test } from 'vitest';
import { gather } from '../src/incident/logs/gather.js';
import { lookUp } from '../src/incident/logs/look-up.js';
import { scan } from '../src/incident/logs/scan.js';
import { continued, entryOf, textOf } from '../src/incident/rules/entry.js';
import { draftOf } from '../src/incident/rules/hypothesis.js';
import { faultsOf } from '../src/incident/rules/review.js';
import { surveyOf } from '../src/incident/rules/survey.js';
import { timelineOf } from '../src/incident/rules/timeline.js';
import { folderWith, logLine, START, shopLog } from './incident-logs.js';

const calendar = { offset: '+00:00', notAfter: Date.parse('2025-01-10') };

async function investigate(lines: string[], partBytes = Number.POSITIVE_INFINITY) {
  const base = folderWith({ 'a.log': lines.join('\n') });
  const { files } = await gather(['a.log'], { base, offset: '+00:00' });
  const scans = [];
  for (let start = 0; start < files[0].bytes; start += partBytes) {
    scans.push(await scan({ file: files[0], start, end: start + partBytes }));
  }
  return { files, timeline: timelineOf(surveyOf(scans)) };
}

const every = (step: number, from: number, to: number, level: string, message: (second: number) => string) =>
  Array.from({ length: (to - from) / step }, (_, at) => logLine(from + at * step, level, message(from + at * step)));
const quiet = every(10, 0, 7200, 'INFO', () => 'Alive');

test.each([
  ['2024-03-01 10:00:00,000 - WARN  [Peer[id=1]/0:0:Election@774] - Slow peer', 'warning', 'Slow peer'],
  ['2024-03-01T12:00:00.000+02:00 ERROR 17 --- [main] a.B : Lost it', 'error', 'a.B : Lost it'],
  ['2024-03-01 10:00:00,000 - shop - INFO - Retrying after an error', 'info', 'Retrying after an error'],
  ['ERROR [main] 2024-03-01 10:00:00,000 Lost it', 'error', 'Lost it'],
  ['web-1  | 2024-03-01 10:00:00 \x1b[31mERROR\x1b[0m Lost it', 'error', 'Lost it'],
  ['2024-03-01 10:00:00 UTC [88] FATAL:  too many clients', 'error', 'too many clients'],
  ['01-Mar-2024 10:00:00.000 SEVERE [main] Lost it', 'error', 'Lost it'],
  ['Mar  1 10:00:00 db kernel: Out of memory: Killed 7', 'error', 'db kernel: Out of memory: Killed 7'],
  ['Mar  1 10:00:00 db backup: 0 errors, failed=0', 'info', 'db backup: 0 errors, failed=0'],
  ['<28>1 2024-03-01T10:00:00Z db app - - - Slow', 'warning', 'db app - - - Slow'],
  ['2024/03/01 10:00:00 [error] 7#7: *3 upstream is gone', 'error', '3 upstream is gone'],
  ['[Fri Mar 01 10:00:00.000123 2024] [core:warn] [pid 3] Slow', 'warning', 'Slow'],
  ['::1 - al [01/Mar/2024:05:00:00 -0500] "GET /a?b=1 HTTP/1.1" 502 9 "-" "curl"', 'error', 'HTTP 502 GET /a'],
  ['::1 - - [01/Mar/2024:10:00:00 +0000] "GET /error HTTP/1.1" 200 9', 'info', 'HTTP 200 GET /error'],
  ['2024-03-01\u00a010:00:00\u00a0ERROR\u00a0Lost\u00a0it', 'error', 'Lost it'],
  ['2024-03-01 1:00:00 PM +03:00 ERROR Lost it', 'error', 'Lost it'],
  ['2024-03-01 12:00:00\u202fAM -10:00 ERROR Lost it', 'error', 'Lost it'],
  ['E0301 10:00:00.000000 1 a.go:7] Lost it', 'error', '1 a.go:7] Lost it'],
  ['{"level":50,"time":1709287200000,"msg":"Lost it","err":{"message":"EPIPE"}}', 'error', 'Lost it | EPIPE'],
  ['{"log":"WARN Slow\\n","stream":"stderr","time":"2024-03-01T10:00:00.000000001Z"}', 'warning', 'Slow'],
  ['{"__REALTIME_TIMESTAMP":"1709287200000000","PRIORITY":"3","MESSAGE":"Lost it"}', 'error', 'Lost it'],
  ['{"@timestamp":"2024-03-01T10:00:00Z","log":{"level":"warn"},"message":"Slow"}', 'warning', 'Slow'],
  ['{"ts":1709287200.0,"level":"warn","msg":"Slow","error":null}', 'warning', 'Slow'],
  ['2024-03-01T10:00:00Z stdout F {"level":"error","msg":"Lost it"}', 'error', 'Lost it'],
  ['{"time_local":"01/Mar/2024:10:00:00 +0000","status":"503","uri":"/a"},', 'error', 'HTTP 503 /a'],
  ['time="2024-03-01T10:00:00Z" level=info msg="Deploying v2"', 'change', 'Deploying v2'],
])('%s is read', (line, level, text) => {
  const entry = entryOf(line, calendar);
  expect([entry.time, entry.level, textOf(entry)]).toEqual([START, level, text]);
});

test.each([
  '01/02/2024 10:00:00 ERROR Which month?',
  '2024-13-01 10:00:00 ERROR',
  '  since 2024-03-01 10:00:00',
  '{"time":"2024-03-01T10:00:00Z","level":5',
])('%s begins no entry', (line) => expect(entryOf(line, calendar)).toBeUndefined());

test('the offset applies only to a time that names none', () => {
  const times = ['2024-03-01 12:00:00 a', '2024-03-01 10:00:00Z a'].map(
    (line) => entryOf(line, { ...calendar, offset: '+02:00' }).time,
  );
  expect(times).toEqual([START, START]);
});

test('a traceback makes an error of the entry above it', () => {
  const trace = ['Traceback (most recent call last):', '  File "a.py", line 1', "KeyError: 'id'"];
  const entry = trace.reduce(continued, entryOf(logLine(0, 'INFO', 'Working'), calendar));
  expect([entry.level, textOf(entry)]).toEqual(['error', "Working | KeyError: 'id'"]);
});

test('the timeline is the same wherever a file is split', async () => {
  const lines = shopLog().slice(1750, 2100);
  const { timeline } = await investigate(lines);
  expect(timeline.errors).toBe(lines.filter((line) => line.includes(' ERROR ')).length);
  for (const bytes of [37, 256, 4099]) expect((await investigate(lines, bytes)).timeline).toEqual(timeline);
});

test('lines out of order give the same incident, cited where its first line really is', async () => {
  const lines = [...quiet, ...every(1, 3600, 3660, 'ERROR', (second) => `Write ${second} lost`)].reverse();
  const { incidents } = (await investigate(lines)).timeline;
  expect(incidents).toMatchObject([{ burst: true, errors: 60, signals: [{ isNew: true, first: { line: 60 } }] }]);
});

test('steady errors are no incident, and hide no new one', async () => {
  const steady = every(1, 0, 7200, 'ERROR', (second) => `Cache miss ${second}`);
  expect((await investigate(steady)).timeline).toMatchObject({ incidents: [], background: [{ count: 7200 }] });
  const { incidents } = (await investigate([...steady, logLine(5000, 'ERROR', 'No space left on device')])).timeline;
  expect(incidents).toMatchObject([{ burst: false }]);
  expect(draftOf(incidents[0], false)).toMatchObject({
    cause: null,
    effects: [{ line: 7201 }],
    remediation: expect.stringContaining('disk space'),
  });
});

test('messages that differ only in a name are one pattern, however many there are', async () => {
  const name = (second: number) => String(second).replace(/\d/g, (digit) => 'abcdefghij'[digit]);
  const attack = every(1, 3000, 5500, 'WARN', (second) => `Invalid user ${name(second)} from 10.0.0.${second % 200}`);
  const { incidents } = (await investigate([...quiet, ...attack])).timeline;
  expect(incidents).toMatchObject([{ signals: [{ pattern: 'Invalid user * from #', count: 2500 }] }]);
});

test('the review holds each citation to the line that is really there', async () => {
  const lines = shopLog();
  const { files, timeline } = await investigate(lines);
  const cite = (quote: string) => ({ file: 'a.log', line: lines.findIndex((line) => line.includes(quote)) + 1, quote });
  const [deploy, failure] = [cite('Deployed release'), cite('Checkout 3700 failed')];
  const review = async (cause, ...effects) =>
    faultsOf({ cause, effects }, timeline.incidents[0], await lookUp(files, [cause, ...effects])).join();

  expect(await review(deploy, failure)).toBe('');
  expect(await review(deploy)).toContain('cites no line');
  expect(await review(failure, failure)).toContain('its own cause');
  expect(await review({ ...deploy, line: deploy.line + 1 }, failure)).toContain('does not say');
  expect(await review({ ...deploy, quote: 'e' }, failure)).toContain('too briefly');
  expect(await review({ ...deploy, file: files[0].path }, failure)).toContain('not the first line of an entry');
  expect(await review(deploy, cite('Avatar 4500'))).toContain('outside the incident');
  expect(await review(deploy, cite('order 3700'))).toContain('neither a warning nor an error');
});
