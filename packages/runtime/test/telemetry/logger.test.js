import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { trace } from '@opentelemetry/api';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../control/served.js';
import { named, refusal, script, tempDir } from '../harness.js';
import { idOf, quietly, traces } from './sdk.js';

function ownLogger(options) {
  const lines = [];
  return {
    lines,
    log: pino({ base: { service: 'shop' }, ...options }, { write: (line) => lines.push(JSON.parse(line)) }),
  };
}

const run = (team, work) => team.send('a', 'run', script(work)).then(() => team.idle());

test("the hub's and the agents' lines go through the user's logger, and the control API still has them", async () => {
  const formatters = { level: (label) => ({ severity: label }) };
  const { log, lines } = ownLogger({ redact: ['customer.email'], messageKey: 'text', formatters });
  const secrets = { KEY: 'hunter2-hunter2' };
  const { team, get } = await serve([named('a', { attempts: 1 })], { log: log.child({ part: 'desk' }), secrets });
  await run(team, ({ self }) => {
    self.log.debug('Too fine.');
    self.log.warn(
      { customer: { email: 'ada@example.com' }, key: self.secrets.get('KEY') },
      'Paid %s in full.',
      '100%d',
    );
    self.log.error(new RangeError('Out of stock.'));
    throw new Error(`Refused ${self.secrets.get('KEY')}`);
  });
  const common = { service: 'shop', part: 'desk', team: 'test', agent: 'a' };
  expect(lines).toMatchObject([
    {
      ...common,
      severity: 'warn',
      text: 'Paid 100%d in full.',
      customer: { email: '[Redacted]' },
      key: '[secret KEY]',
    },
    {
      ...common,
      severity: 'error',
      err: { type: 'RangeError', message: 'Out of stock.', stack: expect.stringMatching(/^RangeError/) },
    },
    { ...common, severity: 'error', text: '"a" crashed: Refused [secret KEY]' },
    { ...common, severity: 'warn', code: 'STEP_FAILED' },
  ]);
  expect(JSON.stringify(lines)).not.toContain('hunter2');
  expect((await get('logs')).lines.map(({ msg }) => msg)).toEqual(lines.map(({ text }) => text));
});

test('a change of its level reaches the threads, also a custom level, and its listener is gone after close', async () => {
  const { log, lines } = ownLogger({ level: 'notice', customLevels: { notice: 35 } });
  const { team } = await quietly([named('a')], { log });
  const speak = ({ self }) => {
    for (const level of ['debug', 'info', 'warn']) self.log[level](level);
  };
  await run(team, speak);
  log.level = 'debug';
  await run(team, speak);
  expect(lines.map(({ msg }) => msg)).toEqual(['warn', 'debug', 'info', 'warn']);
  await team.close();
  expect(log.listenerCount('level-change')).toBe(0);
});

test("lines reach the logger's transport", async () => {
  const destination = join(tempDir(), 'team.log');
  const transport = pino.transport({ target: 'pino/file', options: { destination } });
  onTestFinished(() => transport.end());
  const { team } = await quietly([named('a')], { log: pino(transport) });
  await run(team, ({ self }) => self.log.info('Hello.'));
  await expect.poll(() => JSON.parse(readFileSync(destination, 'utf8'))).toMatchObject({ agent: 'a', msg: 'Hello.' });
});

test("the logger's mixin sees the span of the step that logged", async () => {
  const { span } = traces();
  const { log, lines } = ownLogger({ mixin: () => ({ active: trace.getActiveSpan()?.spanContext().spanId }) });
  const { team } = await quietly([named('a')], { log });
  await run(team, ({ self }) => self.log.info('Hello.'));
  expect(lines).toMatchObject([{ active: idOf(await span('step puppet run')) }]);
});

test("a stream that an instrumentation adds to each new logger gets none of a thread's lines", async () => {
  const { log, lines } = ownLogger();
  const { team } = await quietly([named('a')], { log });
  const work = ({ self, args }) => {
    const require = process.getBuiltinModule('node:module').createRequire(args);
    const real = require('pino');
    const copies = [];
    let patched = 0;
    function instrumented(options, stream) {
      const both = real.multistream([stream, { write: (line) => copies.push(line) }]);
      patched++;
      return Object.assign(real(options, stream), { [real.symbols.streamSym]: both });
    }
    require.cache[require.resolve('pino')].exports = Object.assign(instrumented, real);
    self.log.info('Hello.');
    self.reply({ patched, copies });
  };
  expect(await team.ask('a', 'run', script(work, import.meta.url))).toEqual({ patched: 1, copies: [] });
  expect(lines).toMatchObject([{ msg: 'Hello.' }]);
});

test('a serializer that throws costs its line and nothing more', async () => {
  const { log, lines } = ownLogger({ serializers: { order: (order) => order.total() } });
  const { team } = await quietly([named('a')], { log });
  await run(team, ({ self }) => {
    self.log.info({ order: {} }, 'Lost.');
    self.log.info('Kept.');
  });
  expect(lines.map(({ msg }) => msg)).toEqual(['Kept.']);
});

test.each([
  [{ log: console }, 'expected a pino logger'],
  [{ log: pino({ level: 'loud', customLevels: { loud: 1 }, useOnlyCustomLevels: true }) }, "pino's own levels"],
  [{ log: { level: 'loud' } }, 'log.level'],
  [{ telemetry: 'on' }, 'expected false or { content }'],
])('a wrong option is refused with what was expected (%#)', async (options, words) => {
  expect(await refusal(quietly([], options))).toMatchObject({
    code: 'INVALID_OPTIONS',
    message: expect.stringContaining(words),
  });
});
