import { defineTeam } from 'troupe';
import { expect, test } from 'vitest';
import { puppet } from '../fixtures/puppet.js';
import { named, refusal } from '../harness.js';
import { listener } from './agents.js';
import { castOf, denied, launchRoles } from './cast.js';

const spawn = ({ self, puppet, args }) => self.spawn(puppet, args);

test('an agent spawns only the roles in `spawns`, and grants no more than it has', async () => {
  const roles = {
    lead: { spawns: ['aide', 'loud'], publishes: ['draft.*'] },
    aide: { publishes: ['draft.part'] },
    loud: { publishes: ['*'] },
    idle: {},
  };
  const { team, does, info, denials } = await launchRoles(roles, { children: castOf({ lead: 0, idle: 0 }) });
  expect(await does('lead', spawn, { name: 'one', role: 'aide' })).toEqual({ value: { name: 'one' } });
  expect(await info('one')).toMatchObject({ role: 'aide', supervisor: 'lead' });
  expect(await does('lead', spawn, { role: 'idle' })).toEqual(denied('`spawns`'));
  expect(await does('lead', spawn, {})).toEqual(denied('spawn an agent with the role "lead"'));
  expect(await does('lead', spawn, { role: 'loud' })).toEqual(denied('which may publish "*"'));
  for (const under of ['idle', 'test']) {
    expect(await does('lead', spawn, { role: 'aide', under })).toEqual(denied('only under itself'));
  }
  expect((await does('lead', spawn, { role: 'aid' })).message).toContain('"aide"');
  expect((await team.agents()).map(({ name }) => name)).toEqual(['lead', 'idle', 'one']);
  expect(await denials()).toHaveLength(5);
  expect(await team.workspace.audit({ kind: 'delegation', by: 'lead' })).toMatchObject([{ data: { agent: 'one' } }]);
});

test("a spawn with no role of its own has its spawner's", async () => {
  const { does, info } = await launchRoles({ cell: { spawns: ['cell'] } });
  await does('cell', spawn, { name: 'half' });
  expect((await info('half')).role).toBe('cell');
});

test('the members of a sub-team are spawns, and none joins if one is denied', async () => {
  const roles = { lead: { changes: ['plan'], spawns: ['aide'] }, aide: {} };
  const { team, does } = await launchRoles(roles, { children: castOf({ lead: 0 }) });
  const open = ({ self, puppet, args }) =>
    self.workspace.openSubTeam({
      id: 's',
      goal: 'G',
      members: args.map((role) => ({ agent: puppet, name: `s-${role}`, role })),
    });
  expect(await does('lead', open, ['aide', 'lead'])).toEqual(denied('`spawns`'));
  expect(await team.agents()).toHaveLength(1);
  expect((await does('lead', open, ['aide'])).value).toMatchObject({ members: ['s-aide'] });
});

test('pausing, resuming and stopping each need their permission, and are audited with who did it', async () => {
  const roles = { boss: { pauses: ['worker'], stops: ['worker'] }, monitor: { pauses: ['worker'] }, worker: {} };
  const { team, does, info, denials } = await launchRoles(roles);
  const control = (by, action, target) => does(by, ({ self, args }) => self[args[0]](args[1]), [action, target]);
  expect(await control('worker', 'pause', 'boss')).toEqual(denied('`pauses`'));
  expect(await control('monitor', 'stop', 'worker')).toEqual(denied('`stops`'));
  expect((await control('boss', 'stop', 'test')).code).toBe('UNKNOWN_AGENT');
  const statuses = [];
  for (const [by, action] of [
    ['monitor', 'pause'],
    ['monitor', 'resume'],
    ['boss', 'stop'],
  ]) {
    await control(by, action, 'worker');
    statuses.push((await info('worker')).status);
  }
  expect(statuses).toEqual(['paused', 'running', 'stopped']);
  const audited = await team.workspace.audit({ kind: 'control' });
  expect(audited.map(({ by, data }) => `${by} ${data.action} ${data.target}`)).toEqual([
    'monitor pause worker',
    'monitor resume worker',
    'boss stop worker',
  ]);
  expect(await denials()).toHaveLength(2);
});

test('an agent cannot stop itself or its spawner, which no restart would get it past', async () => {
  const { team, does } = await launchRoles({ cell: { spawns: ['cell'], stops: ['*'] } });
  await does('cell', spawn, { name: 'half' });
  for (const target of ['half', 'cell']) {
    expect((await does('half', ({ self, args }) => self.stop(args), target)).message).toContain('cannot stop itself');
  }
  await does('cell', ({ self }) => self.stop('half'));
  expect((await team.agents()).map(({ status }) => status)).toEqual(['running', 'stopped']);
});

test('a message that interrupts is a redirect, however it is sent', async () => {
  const roles = {
    boss: { redirects: ['worker'] },
    peer: { contacts: ['worker'], publishes: ['*'] },
    worker: { observes: ['*'] },
  };
  const children = [...castOf({ boss: 0, peer: 0 }), { agent: listener, role: 'worker' }];
  const { team, does, denials } = await launchRoles(roles, { children });
  async function redirectAllWays({ self }) {
    const data = { text: self.name, interrupt: true };
    self.send('listener', 'message', data);
    self.publish('message', data);
    await self.redirect('listener', self.name);
  }
  expect(await does('peer', redirectAllWays)).toEqual(denied('`redirects`'));
  expect(await denials()).toHaveLength(3);
  await does('boss', redirectAllWays);
  const messages = (await team.ask('listener', 'get')).filter(([type]) => type === 'message');
  expect(messages).toEqual(Array(2).fill(['message', { text: 'boss', interrupt: true }]));
  expect(await team.workspace.audit({ kind: 'control' })).toMatchObject(
    Array(2).fill({ by: 'boss', data: { action: 'redirect', target: 'listener' } }),
  );
});

test("each of the board's calls is denied to a role without its permission, and changes nothing", async () => {
  const { team, does, denials } = await launchRoles({ guest: {} });
  const { workspace } = team;
  await workspace.setObjective({ goal: 'Private' });
  await workspace.addTask({ id: 't', title: 'Private' });
  await workspace.addTask({ id: 'owned', title: 'Private' });
  await workspace.claim('owned');
  await workspace.block('owned', { reason: 'Private' });
  await workspace.writeArtifact({ name: 'a', content: 'Private' });
  await workspace.writeNote({ name: 'n', content: 'Private' });
  await workspace.requestDecision({ id: 'd', question: 'Private?' });
  const before = await workspace.status();
  const calls = {
    setObjective: [{ goal: 'Mine' }],
    completeObjective: [],
    addTask: [{ id: 'u', title: 'U' }],
    revisePlan: [{ cancel: ['t'] }],
    task: ['t'],
    tasks: [],
    claim: ['t'],
    assign: ['t', { to: 'guest' }],
    handOff: ['owned', { to: 'guest', context: '' }],
    release: ['owned'],
    block: ['t', { reason: 'Mine' }],
    unblock: ['owned'],
    complete: ['owned'],
    review: ['t', { verdict: 'approve' }],
    requestDecision: [{ question: 'Mine?' }],
    withdrawDecision: ['d'],
    decisions: [],
    writeArtifact: [{ name: 'b', content: 1 }],
    readArtifact: ['a'],
    artifacts: [],
    provenance: ['a'],
    writeNote: [{ name: 'm', content: 1 }],
    readNote: ['n'],
    notes: [],
    audit: [],
    verifyAudit: [],
    why: [1],
  };
  const use = (call, args = []) =>
    does('guest', ({ self, args }) => self.workspace[args.call](...args.args), { call, args });
  for (const [call, args] of Object.entries(calls))
    expect(await use(call, args), call).toEqual(denied('"guest" may not'));
  expect(await denials()).toHaveLength(Object.keys(calls).length);
  expect((await use('status')).value).toEqual({
    subTeams: [],
    tasks: [],
    decisions: [],
    artifacts: [],
    notes: [],
    roles: [],
  });
  expect(await workspace.status()).toEqual(before);
});

test('the audit is read only by a role that names it', async () => {
  const { does } = await launchRoles({ reader: { reads: ['*'] }, auditor: { reads: ['audit'] } });
  const verify = ({ self }) => self.workspace.verifyAudit();
  expect(await does('reader', verify)).toEqual(denied('"audit"'));
  expect((await does('auditor', verify)).value.ok).toBe(true);
});

test('a slip in the name of a role or a permission is refused, with the nearest name', async () => {
  const define =
    (roles, children = []) =>
    () =>
      defineTeam({ name: 'test', roles, children });
  expect(define({ editor: { contacts: ['editr'] } })).toThrow(/`contacts`.*"editor"/);
  expect(define({ editor: {} }, [named('a', { role: 'editr' })])).toThrow(/"a" cannot have its role.*"editor"/);
  expect(define({ editor: { publish: ['a'] } })).toThrow('publish');
  const { team } = await launchRoles({ editor: {} });
  for (const call of [
    () => team.setRole('editor', 'editr'),
    () => team.spawn(puppet, { role: 'editr' }),
    () => team.defineRole('other', { stops: ['editr'] }),
  ]) {
    expect((await refusal(call())).message).toContain('"editor"');
  }
  expect(await team.roles()).toEqual({ editor: {} });
});
