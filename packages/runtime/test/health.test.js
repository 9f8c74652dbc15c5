import { supervisor } from 'troupe';
import { expect, test } from 'vitest';
import { serve } from './control/served.js';
import { gate, launch, named, script, tempDir } from './harness.js';

const WELL = { ok: true, problems: [] };
const closed = (words) => ({
  ok: false,
  problems: [{ kind: 'team-closed', scope: 'team', name: 'test', message: expect.stringContaining(words) }],
});

test('a failed agent is named with the reason, also after a reopening, until it is restarted', async () => {
  const options = { dir: tempDir(), tree: { maxFailures: 1 } };
  const first = await serve([named('a'), named('b')], options);
  expect(await first.get('health')).toEqual(WELL);
  await first.team.kill('a');
  await first.team.idle();
  const { reason } = await first.info('a');
  const problem = { kind: 'agent-failed', scope: 'agent', name: 'a', message: expect.stringContaining(reason) };
  expect(await first.get('health')).toEqual({ ok: false, problems: [problem] });
  await first.team.close();

  const { team } = await launch([named('a'), named('b')], options);
  expect(await team.health()).toEqual({ ok: false, problems: [problem] });
  await team.restart('a');
  expect(await team.health()).toEqual(WELL);
});

test('each agent under a supervisor that has given up is named', async () => {
  const panel = supervisor({ name: 'panel', maxFailures: 1, children: [named('a'), named('b')] });
  const { team } = await launch([panel, named('c')], { tree: { maxFailures: 1 } });
  await team.kill('a');
  await team.idle();
  expect((await team.health()).problems.map(({ name }) => name)).toEqual(['a', 'b']);
});

test('a pause, a stop, a crash that is recovered from and a dead letter are no problems', async () => {
  const { team, until } = await launch([named('a'), named('b'), named('c')]);
  await team.pause('a');
  await team.stop('b');
  await team.kill('c');
  await team.send('c', 'unknown');
  await until('troupe.dead-letter');
  expect(await team.health()).toEqual(WELL);
});

test('it answers while a thread is blocked, while the team closes, and afterwards', async () => {
  const { path, open } = gate();
  const { team, get, hears } = await serve([named('a')], { blockedAfterMs: 600_000 });
  async function block({ say, sleep, isOpen, args }) {
    say('begun');
    await sleep(0);
    while (!isOpen(args.path)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  }
  await team.send('a', 'run.async', script(block, { path }));
  await hears('a begun');
  expect(await team.health()).toEqual(WELL);
  const closing = team.close({ drainMs: 600_000 });
  expect(await team.health()).toEqual(closed('is closed'));
  expect(await get('health')).toEqual(closed('is closed'));
  open();
  await closing;
  expect(await team.health()).toEqual(closed('is closed'));
});

test('a team that had to close says why', async () => {
  const { team } = await launch([named('a')], { tree: { maxFailures: 1, onGiveUp: 'escalate' } });
  const why = team.closed.catch(({ message }) => message);
  await team.kill('a').catch(() => {});
  const message = await why;
  expect(await team.health()).toEqual(closed(message));
});
