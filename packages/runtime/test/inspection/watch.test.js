import { expect, test } from 'vitest';
import { cafe, clicker, till } from '../fixtures/inspected.js';
import { served, servedWithSecret } from './served.js';

/** How often each transition has fired, by its label. */
function firings({ lines }, { transitions }) {
  const counts = {};
  for (const { id, count } of lines.flatMap(({ fired }) => fired)) {
    const { label } = transitions.find((transition) => transition.id === id);
    counts[label] = (counts[label] ?? 0) + count;
  }
  return counts;
}

test('a machine is described with its nesting, its children and readable labels', async () => {
  const { read } = await served([cafe]);
  const { id, states, transitions, children } = await read('statechart?name=cafe');
  const state = (key) => states.find((each) => each.key === key);
  expect([id, states[0].id, states[0].initial]).toEqual(['cafe', 'cafe', 'cafe.closed']);
  expect(state('open')).toMatchObject({ parent: 'cafe', type: 'parallel', invokes: ['kettle'] });
  expect(state('ajar')).toMatchObject({ id: 'cafe.open.door.ajar', entry: [], exit: [] });
  expect([state('served').entry, state('last').type]).toEqual([['count'], 'history']);
  expect(transitions.map(({ label }) => label).join()).toBe(
    'get,sell,open,close,done,order,done: grind,error: grind,always,after 10 min,after patience',
  );
  expect(transitions[0]).toMatchObject({ source: 'cafe', targets: [], actions: ['reply'] });
  expect(transitions[5]).toMatchObject({ targets: ['cafe.open.bar.grinding'], guard: 'and(not(busy), not(late))' });
  expect(Object.keys(children)).toEqual(['kettle']);
  expect(children.kettle.states.map(({ key }) => key)).toEqual(['kettle', 'cold', 'hot']);
});

test('an unknown agent is refused with the nearest name', async () => {
  const { read } = await served([cafe]);
  const error = { code: 'UNKNOWN_AGENT', message: expect.stringContaining('"cafe"') };
  for (const route of ['statechart', 'watch']) expect(await read(`${route}?name=caff`)).toEqual({ error });
});

test('a watch shows the active states and every transition, also those that pass within a step', async () => {
  const { team, read, follow } = await served([cafe]);
  const [chart, watch] = [await read('statechart?name=cafe'), await follow('watch?name=cafe')];
  expect(watch.lines).toEqual([{ active: ['cafe', 'cafe.closed'], state: { cups: 0 }, fired: [] }]);
  await team.publish('open');
  await team.publish('order');
  await expect.poll(() => firings(watch, chart)).toEqual({ open: 1, order: 1, 'done: grind': 1, always: 1 });
  expect(watch.lines.at(-1)).toMatchObject({
    active: ['cafe', 'cafe.open', 'cafe.open.bar', 'cafe.open.bar.idle', 'cafe.open.door', 'cafe.open.door.ajar'],
    state: { cups: 1 },
  });
});

test('handlers, and logic that is no machine, are one state with a transition for each pattern', async () => {
  const { team, read, follow } = await served([till, clicker]);
  const [tillChart, clickerChart] = [await read('statechart?name=till'), await read('statechart?name=clicker')];
  expect(tillChart.states).toEqual([{ id: 'till', key: 'till', type: 'atomic', entry: [], exit: [], invokes: [] }]);
  expect(tillChart.transitions[0]).toMatchObject({ source: 'till', targets: [], event: 'coin.*' });
  const [tills, clicks] = [await follow('watch?name=till'), await follow('watch?name=clicker')];
  await Promise.all([team.publish('flood', 2000), team.publish('note', ['a']), team.publish('click')]);
  await expect.poll(() => firings(tills, tillChart)).toEqual({ flood: 1, note: 1, 'coin.*': 2000 });
  expect(tills.lines.at(-1)).toMatchObject({ active: ['till'], state: { total: 2000, seen: { Set: ['a'] } } });
  expect(tills.lines.length).toBeLessThan(500);
  await expect.poll(() => firings(clicks, clickerChart)).toEqual({ click: 1 });
  expect(clicks.lines.at(-1).state).toBe(1);
});

test.each(['pause', 'stop'])('after %s, a watch begins with the checkpoint and follows restarts', async (how) => {
  const { team, read, follow } = await served([cafe]);
  await team.publish('open');
  await team.idle();
  await team[how]('cafe');
  const [chart, watch] = [await read('statechart?name=cafe'), await follow('watch?name=cafe')];
  expect(watch.lines[0].active).toContain('cafe.open.bar.idle');
  await team.publish('close');
  await team[how === 'pause' ? 'resume' : 'restart']('cafe');
  await expect.poll(() => firings(watch, chart)).toEqual({ close: 1 });
  await team.kill('cafe');
  await team.publish('open');
  await expect.poll(() => firings(watch, chart)).toEqual({ close: 1, open: 1 });
  await team.restart('cafe', { fresh: true });
  await expect.poll(() => watch.lines.at(-1).active).toEqual(['cafe', 'cafe.closed']);
});

test('a watch ends with the final state, and another of the same agent may end before it', async () => {
  const { team, read, follow } = await served([cafe]);
  const chart = await read('statechart?name=cafe');
  const [first, second] = [await follow('watch?name=cafe'), await follow('watch?name=cafe')];
  first.stop();
  await team.publish('sell');
  await expect.poll(() => second.ended).toBe(true);
  expect(second.lines.at(-1).active).toEqual(['cafe', 'cafe.sold']);
  expect(firings(second, chart)).toEqual({ sell: 1 });
});

test('a watch shows no secret, nor the part of one that a long text is cut in', async () => {
  const { team, follow } = await servedWithSecret();
  const watch = await follow('watch?name=till');
  await team.publish('note', ['open-ses', 'ame-1234']);
  await team.publish('note', ['x'.repeat(9990), 'open-ses', 'ame-1234']);
  await expect.poll(() => watch.lines.at(-1).state.seen.Set).toEqual(['[secret KEY]', expect.any(String)]);
  expect(JSON.stringify(watch.lines)).not.toContain('open-ses');
});
