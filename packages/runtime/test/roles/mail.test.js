import { expect, test } from 'vitest';
import { named, script, tempDir } from '../harness.js';
import { chair, listener, stubborn } from './agents.js';
import { castOf, denied, launchRoles } from './cast.js';

test('a publish outside the role reaches nobody, and is a dead letter and an audited denial that say why', async () => {
  const { team, does, seen, denials } = await launchRoles({ writer: { publishes: ['draft.*'] } });
  await does('writer', ({ self }) => ['draft.ready', 'order.placed'].map((type) => self.publish(type, { n: 1 })));
  await team.idle();
  const reason = '"writer" may not publish "order.placed": its role "writer" does not have that in `publishes`.';
  expect([seen('draft.ready').length, seen('order.placed').length]).toEqual([1, 0]);
  expect(await team.deadLetters.list()).toMatchObject([{ code: 'DENIED', message: reason, agent: 'writer' }]);
  expect(await denials()).toEqual([['writer', reason]]);
});

test('sends and asks go only to the roles in `contacts`, and a reply needs no permission', async () => {
  const { team, does, notes, denials } = await launchRoles({ writer: { contacts: ['editor'] }, editor: {}, payer: {} });
  await does('writer', ({ self }) => ['editor', 'payer', 'writer'].map((to) => self.send(to, 'note', { n: 1 })));
  expect(await does('writer', ({ self }) => self.ask('editor', 'get'))).toEqual({ value: { notes: [1] } });
  expect(await does('writer', ({ self }) => self.ask('payer', 'get'))).toEqual(denied('with the role "payer"'));
  expect(await does('editor', ({ self }) => self.ask('writer', 'get'))).toEqual(denied('`contacts`'));
  expect([await notes('payer'), await notes('writer')]).toEqual([[], [1]]);
  expect((await denials()).map(([by]) => by)).toEqual(['writer', 'writer', 'editor']);
  expect(await team.deadLetters.list()).toMatchObject([{ code: 'DENIED', event: { to: 'payer' } }]);
});

test('an agent with no role may do nothing, and only `*` reaches it', async () => {
  const roles = { some: { contacts: ['any'] }, any: { contacts: ['*'] } };
  const { team, does, notes } = await launchRoles(roles, { children: [...castOf(roles), named('stray')] });
  await team.publish('note', { n: 1 });
  expect(await notes('stray')).toEqual([]);
  expect(await does('stray', ({ self }) => self.ask('any', 'get'))).toEqual(denied('it has no role'));
  expect(await does('some', ({ self }) => self.ask('stray', 'get'))).toEqual(denied('an agent with no role'));
  expect(await does('any', ({ self }) => self.ask('stray', 'get'))).toEqual({ value: { notes: [] } });
});

test('in a team that declares no roles, a role is a label and denies nothing', async () => {
  const children = [named('a', { role: 'writer' }), named('b')];
  const { team, does, notes, info } = await launchRoles(undefined, { children });
  expect(await does('a', ({ self }) => self.publish('note', { n: 1 }) ?? self.role)).toEqual({ value: 'writer' });
  expect(await notes('b')).toEqual([1]);
  await team.setRole('b', 'editor');
  expect((await info('b')).role).toBe('editor');
  await expect(team.defineRole('editor', {})).rejects.toThrow('declares no roles');
});

test.each([
  ['as they come', async (publish) => publish()],
  [
    'from the journal, after a stop',
    async (publish, team) => {
      await team.stop('listener');
      await publish();
      await team.restart('listener');
    },
  ],
  [
    'from the journal, after a reopening',
    async (publish, team, reopen) => {
      await team.stop('listener');
      await publish();
      await team.close();
      await (await reopen()).restart('listener');
    },
  ],
])('an agent that subscribes to all gets only what its role observes and reads: %s', async (_, around) => {
  const roles = { reader: { observes: ['news.*'], reads: ['tasks'] }, mute: {} };
  const options = { dir: tempDir(), children: [{ agent: listener, role: 'reader' }, ...castOf({ mute: {} })] };
  let { team, does } = await launchRoles(roles, options);
  async function publish() {
    for (const type of ['news.local', 'payroll', 'news.far']) await team.publish(type);
    await team.workspace.addTask({ id: 't', title: 'T' });
    await team.workspace.writeNote({ name: 'salaries', content: 'high' });
    await does('mute', ({ self }) => self.publish('news.fake'));
  }
  async function reopen() {
    ({ team } = await launchRoles(roles, options));
    return team;
  }
  await around(publish, team, reopen);
  const types = (await team.ask('listener', 'get')).map(([type]) => type);
  expect(types.filter((type) => !/^troupe\.(task|agent\.joined)/.test(type))).toEqual(['news.local', 'news.far']);
  expect(types).toContain('troupe.task.added');
});

test('a window holds only what its owner may observe', async () => {
  const roles = { chair: { observes: ['round', 'vote.open'], publishes: ['tally'] }, voter: { publishes: ['vote.*'] } };
  const children = [
    { agent: chair, role: 'chair' },
    named('voter', { role: 'voter' }),
    named('teller', { role: 'voter' }),
  ];
  const { team, does, until } = await launchRoles(roles, { children });
  await team.publish('round');
  // A timer begins a chain of its own, so the vote belongs to the open window.
  const vote = (type) => script(({ self, args }) => self.publish(args), type);
  await does('voter', ({ self, args }) => self.after(0, 'run', args), vote('vote.secret'));
  await until('vote.secret');
  await does('teller', ({ self, args }) => self.after(0, 'run', args), vote('vote.open'));
  expect((await until('tally')).data).toEqual({ arrived: ['vote.open'], latest: ['teller'] });
});

test('an agent is told of its own denials alone, and one that answers them with more does not loop', async () => {
  const children = [
    { agent: stubborn, role: 'mute' },
    { agent: stubborn, name: 'bystander', role: 'mute' },
  ];
  const { team, denials } = await launchRoles({ mute: {} }, { children });
  await team.send('stubborn', 'go');
  await team.idle();
  expect(await team.ask('stubborn', 'get')).toEqual([expect.stringContaining('may not publish "forbidden"')]);
  expect(await team.ask('bystander', 'get')).toEqual([]);
  expect(await denials()).toHaveLength(2);
});

test('a person who retries a denied event overrides the role, on the record', async () => {
  const { team, does, until } = await launchRoles({ mute: {} });
  await does('mute', ({ self }) => self.publish('order.placed'));
  const [{ id }] = await team.deadLetters.list();
  await team.deadLetters.retry(id);
  expect(await until('order.placed')).toMatchObject({ source: 'mute' });
  expect(await team.workspace.audit({ kind: 'control' })).toMatchObject([
    { by: 'outside', data: { action: 'retry', details: { deadLetter: id } } },
  ]);
});

test('any agent can find who is here, and sees others join, change roles and leave', async () => {
  const children = [{ agent: listener, role: 'mute' }, named('seeker', { role: 'mute' })];
  const { team, does } = await launchRoles({ mute: {}, guest: {} }, { children });
  expect((await does('seeker', ({ self }) => self.workspace.agents({ capability: 'listening' }))).value).toEqual([
    {
      name: 'listener',
      description: 'Hears all that it may.',
      capabilities: ['listening'],
      role: 'mute',
      status: 'running',
    },
  ]);
  await team.spawn(listener, { name: 'visitor', role: 'guest' });
  await team.setRole('visitor', 'mute');
  await team.remove('visitor');
  expect((await team.ask('listener', 'get')).filter(([, { agent }]) => agent === 'visitor')).toMatchObject([
    ['troupe.agent.joined', { role: 'guest', by: 'outside' }],
    ['troupe.role.given', { role: 'mute' }],
    ['troupe.agent.left', {}],
  ]);
});

test('the log says once that a role keeps from an agent a type that it subscribes to by name', async () => {
  const { team, logs } = await launchRoles({ clerk: {} });
  await team.publish('note', { n: 0 });
  await team.publish('note', { n: 1 });
  const warnings = logs.map(({ msg }) => msg).filter((line) => line.includes('did not get it'));
  expect(warnings).toEqual([
    expect.stringContaining('"note" and did not get it: its role "clerk" does not observe it'),
  ]);
});
