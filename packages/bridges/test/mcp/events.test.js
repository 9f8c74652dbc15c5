import { expect, test } from 'vitest';
import { EDITOR, joined, place, typesOf } from './harness.js';

const LONG = { timeoutSeconds: 300 };

test('it gets what its role observed at the time and what is sent to it, and nothing else', async () => {
  const here = place();
  const team = await here.start();
  await team.publish('public.before', {});
  const ann = await here.overStdio(['--name', 'ann', '--role', 'visitor']);
  await ann.use('whoami');
  await team.publish('public.one', {});
  await team.publish('news.hidden', {});
  await team.workspace.writeArtifact({ name: 'hidden', content: 1 });
  await team.send('clerk', 'ponder', {});
  await team.send('ann', 'private.word', {});
  await team.setRole('ann', 'editor');
  await team.publish('public.hidden', {});
  await team.publish('news.two', {});
  await ann.use('publish', { type: 'news.own' });
  await ann.use('write_note', { name: 'own', content: 1 });
  await team.workspace.writeNote({ name: 'n', content: 1 });

  const expected = ['public.one', 'private.word', 'news.two', 'troupe.note.written'];
  expect(typesOf(await ann.events())).toEqual(expected);
  expect(await ann.events()).toEqual([]);
  const everything = await ann.events({ after: 0, types: ['*', 'troupe.*'] });
  expect(typesOf(everything)).toEqual(expected.toSpliced(2, 0, 'troupe.role.given'));
  expect(typesOf(await ann.events({ after: 0, types: ['news.*'] }))).toEqual(['private.word', 'news.two']);
  expect(await ann.refused('wait_for_events', { types: ['a*b'] })).toMatch(/^INVALID_OPTIONS: .*a pattern is/);
});

test('no event is missed or doubled between waits, while they pour in and the team restarts', async () => {
  const { ann, team, start } = await joined();
  const publish = async (to, from, until) => {
    for (let n = from; n < until; n++) await to.publish('news.tick', { n, padding: 'x'.repeat(n % 7 ? 0 : 3000) });
  };
  await publish(team, 0, 120);
  const rest = (async () => {
    await publish(team, 120, 200);
    await team.close();
    await publish(await start(), 200, 300);
  })();
  const seen = [];
  while (seen.at(-1) !== 299) {
    const { isError, texts } = await ann.call('wait_for_events', LONG);
    // A wait that begins while the team is away gives up if that lasts.
    if (isError) expect(texts).toEqual([expect.stringMatching(/^TEAM_CLOSED/)]);
    else seen.push(...JSON.parse(texts[0]).events.map(({ data }) => data.n));
  }
  await rest;
  expect(seen).toEqual(Array.from({ length: 300 }, (_, n) => n));
});

test('a wait that is cancelled or overtaken takes no event, and a long one shows progress', async () => {
  const { ann, team } = await joined();
  const cancelled = ann.call('wait_for_events', LONG, 'first').catch(() => 'cancelled');
  await expect.poll(() => ann.tell('progress')).not.toEqual([]);
  await ann.tell('cancel', { label: 'first' });
  expect(await cancelled).toBe('cancelled');
  // Calls on one pipe are taken in order, so by this answer the cancellation has arrived.
  await ann.use('whoami');
  await team.publish('news.one', {});
  expect(typesOf(await ann.events())).toEqual(['news.one']);

  const overtaken = ann.refused('wait_for_events', LONG);
  const later = ann.use('wait_for_events', LONG);
  expect(await overtaken).toMatch(/^ABORTED: A later wait/);
  await team.publish('news.two', {});
  expect(typesOf((await later).events)).toEqual(['news.two']);
  expect(await ann.use('wait_for_events', { timeoutSeconds: 0.05 })).toEqual({ next: expect.any(Number), events: [] });
  expect(await ann.refused('wait_for_events', { timeoutSeconds: 301 })).toMatch(/timeoutSeconds/);
});

test('a client that does not read holds back no trimming, and is told what it has missed', async () => {
  const { ann, team, box } = await joined(EDITOR, { retention: { maxBytes: 2 ** 21 } });
  await team.send('ann', 'early.word', {});
  await expect
    .poll(async () => {
      await Promise.all(Array.from({ length: 10 }, () => team.publish('noise', 'x'.repeat(100_000))));
      return (await box.lines('events', '--after', '0', '--type', 'early.word')).length;
    })
    .toBe(0);
  await team.publish('news.late', {});
  const { note, events } = await ann.use('wait_for_events', { timeoutSeconds: 0 });
  expect([note, typesOf(events)]).toEqual([expect.stringContaining('no longer keeps'), ['news.late']]);
});
