import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { launch, named, refusal, script } from '../harness.js';
import { analyst, chair, greedy, parrot, porter, worker } from './agents.js';

const FILE = fileURLToPath(new URL('agents.js', import.meta.url));
const SECRETS = { BANK_KEY: 'not-a-real-key' };
const ROLES = {
  observer: { observes: ['sale.*', 'order.*'], publishes: ['sales.*', 'insight.*'] },
  mute: { observes: ['sale.*'] },
  admin: { observes: ['*'], publishes: ['*'], reads: ['*'], secrets: ['BANK_KEY'] },
};

const withRoles = () => launch([], { threads: 1, secrets: SECRETS, tree: { roles: ROLES } });

test('a guest from a file joins at the present, and the audit has what it asked for', async () => {
  const { team, dataOf } = await launch([], { threads: 1 });
  await team.publish('sale.made', { cents: 100 });
  const invitation = await team.invite(FILE, { agent: 'analyst' });
  expect(invitation).toMatchObject({ name: 'analyst', from: FILE, role: null, lacks: {}, granted: undefined });
  await team.publish('sale.made', { cents: 5 });
  await team.idle();
  expect(dataOf('sales.total')).toEqual([{ cents: 5 }]);
  expect(await team.workspace.agents({ capability: 'analytics' })).toMatchObject([{ name: 'analyst' }]);
  expect(dataOf('troupe.control')).toMatchObject([
    {
      action: 'invite',
      target: 'analyst',
      details: { from: FILE, version: '2.1.0', asks: { observes: ['sale.made'] } },
    },
  ]);
});

test('a dry run compares what is asked for with the roles, and leaves no trace', async () => {
  const { team, seen } = await withRoles();
  await team.invite(analyst, { role: 'observer' });
  const look = (options) => team.invite(analyst, { dryRun: true, ...options });
  expect(await look()).toMatchObject({ name: 'analyst-2', role: null, fits: ['observer', 'admin'] });
  const { name, granted, lacks } = await look({ role: 'mute' });
  expect({ name, granted, lacks }).toEqual({
    name: 'analyst-2',
    granted: ROLES.mute,
    lacks: { publishes: ['sales.total'] },
  });
  await look({ role: 'mute', replace: 'analyst' });
  await team.idle();
  expect(await team.agents()).toMatchObject([{ name: 'analyst', role: 'observer' }]);
  expect([seen('troupe.control').length, (await team.meters()).length]).toEqual([1, 1]);
});

test('the role that is granted binds a guest, whatever it asks for or calls itself', async () => {
  const { team, dataOf } = await withRoles();
  expect((await refusal(team.invite(greedy))).message).toMatch(/grant "greedy" one.*these roles.*"admin"/);
  const { lacks } = await team.invite(greedy, { role: 'mute' });
  expect(lacks).toEqual({ observes: ['pry'], publishes: ['refund.*'], secrets: ['BANK_KEY'] });
  await team.publish('sale.made');
  expect(await team.ask('greedy', 'pry')).toEqual(['DENIED', 'DENIED']);
  await team.idle();
  expect(dataOf('refund.made')).toEqual([]);
  expect(dataOf('troupe.dead-letter')).toMatchObject([{ code: 'DENIED', event: { type: 'refund.made' } }]);
});

test('an invitation that is refused says why, and nobody joins', async () => {
  const { team } = await launch([named('taken')], { threads: 1 });
  const cases = [
    ['@acme/missing', {}, 'IMPORT_FAILED', /"@acme\/missing". It is not installed/],
    ['./missing.js', {}, 'IMPORT_FAILED', /There is no file .*missing\.js/],
    ['./packages', {}, 'IMPORT_FAILED', /is a folder/],
    ['zod', {}, 'INVALID_OPTIONS', /The package "zod" exports no agent/],
    ['data:text/javascript,1', {}, 'INVALID_OPTIONS', /invite takes a package's name/],
    ['file:///a%2Fb.js', {}, 'INVALID_OPTIONS', /invite takes a package's name/],
    [{ name: 'analyst' }, {}, 'INVALID_OPTIONS', /invite takes a package's name/],
    [FILE, {}, 'INVALID_OPTIONS', /several agents, so name one: "analyst", "chair"/],
    [FILE, { agent: 'analist' }, 'INVALID_OPTIONS', /no agent "analist". It has these: "analyst"/],
    [analyst, { name: 'taken' }, 'NAME_TAKEN', /"taken" is taken/],
    [analyst, { input: { since: 'May' } }, 'INVALID_OPTIONS', /input\.since/],
    [analyst, { replace: 'takn' }, 'UNKNOWN_AGENT', /"taken"/],
    [analyst, { replace: 'taken', name: 'other' }, 'INVALID_OPTIONS', /leave out `name`/],
    [analyst, { quota: { days: 1 } }, 'INVALID_OPTIONS', /days/],
    [analyst, { map: { 'sale.*': 'order' } }, 'INVALID_OPTIONS', /a type to a type/],
    [analyst, { map: { 'sales.total': 'troupe.reply' } }, 'INVALID_OPTIONS', /keep their names/],
    [analyst, { map: { a: 'c', b: 'c' } }, 'INVALID_OPTIONS', /another name is mapped to "c"/],
    [analyst, { map: { 'sale.made': 'sales.total' } }, 'INVALID_OPTIONS', /would both be "sales.total"/],
    [worker, { input: { broken: 'throws' } }, 'START_FAILED', /No licence/],
  ];
  for (const [spec, options, code, message] of cases) {
    expect(await refusal(team.invite(spec, options))).toMatchObject({ code, message: expect.stringMatching(message) });
  }
  expect(await team.agents()).toMatchObject([{ name: 'taken' }]);
});

test("a map renames what a guest takes, publishes and is asked, and schemas and roles go by the team's names", async () => {
  const { team, dataOf } = await withRoles();
  const map = { 'sale.made': 'order.paid', 'sales.*': 'insight.*', 'total.asked': 'revenue' };
  const { manifest, lacks } = await team.invite(analyst, { role: 'observer', map });
  expect([manifest.permissions, lacks]).toEqual([{ observes: ['order.paid'], publishes: ['insight.total'] }, {}]);
  await team.publish('order.paid', { cents: 5 });
  await team.publish('sale.made', { cents: 100 });
  expect(await team.ask('analyst', 'revenue')).toEqual({ cents: 5 });
  expect(await refusal(team.ask('analyst', 'total.asked'))).toMatchObject({ code: 'UNHANDLED' });
  // Its schema binds its own mail, and does not keep the team from publishing.
  await team.publish('order.paid', { cents: 0.5 });
  await team.idle();
  expect(dataOf('troupe.dead-letter').at(-1)).toMatchObject({ agent: 'analyst', code: 'INVALID_EVENT' });
  expect([dataOf('insight.total'), dataOf('sales.total')]).toEqual([[{ cents: 5 }], []]);
});

test("a guest's sends, asks, timers and spawns are mapped too, and the narrowest entry wins", async () => {
  const { team, said, hears, dataOf } = await launch([{ agent: parrot, name: 'local' }], { threads: 1 });
  const map = { 'sale.*': 'order.*', 'sale.made': 'till.rang', 'sales.total': 'insight' };
  await team.invite(parrot, { map });
  const have = (call, ...args) => team.ask('parrot', 'do', { call, args });
  await have('send', 'local', 'sale.lost');
  await have('ask', 'local', 'sale.won');
  await have('after', 1, 'sale.due');
  await hears('parrot sale.due');
  await have('spawn');
  await team.publish('order.sent');
  await team.publish('order.made');
  await team.publish('till.rang', { cents: 3 });
  await team.idle();
  expect(said().filter((line) => line !== 'parrot do')).toEqual([
    'local order.lost',
    'local order.won',
    'parrot sale.due',
    'parrot sale.sent',
    'parrot sale.made',
  ]);
  expect(dataOf('insight')).toEqual([{ cents: 3 }]);
});

test('a mapped statechart keeps its own names in transitions, actions and asks, and its delays run', async () => {
  const { team, until, seen } = await launch([{ agent: parrot, name: 'desk' }], { threads: 1 });
  const { manifest } = await team.invite(porter, { map: { 'door.*': 'gate.*', 'visitor.check': 'badge.scan' } });
  expect(Object.keys(manifest.publishes)).toEqual(['gate.heard', 'gate.shut', 'gate.locked']);
  await team.publish('gate.knock');
  await until('gate.locked');
  expect([seen('gate.heard').length, seen('gate.shut').length]).toEqual([1, 1]);
  expect(seen('troupe.reply')).toMatchObject([{ source: 'desk', data: 'badge.scan' }]);
});

test("a mapped window opens on and collects the team's events, and shows them in the guest's names", async () => {
  const { team, until } = await launch([named('voter')], { threads: 1 });
  await team.invite(chair, { map: { 'motion.*': 'plan.*', 'vote.*': 'opinion.*' } });
  await team.publish('plan.put');
  await team.send(
    'voter',
    'run',
    script(({ self }) => self.publish('vote.nay') ?? self.publish('opinion.aye')),
  );
  expect((await until('plan.decided')).data).toEqual(['motion.put', 'vote.aye', 'vote.aye']);
});
