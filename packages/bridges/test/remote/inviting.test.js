import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineTeam, replay } from 'troupe';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { launch, named, refusal, sdkAgent, tempDir, VERSIONS } from './harness.js';

const TOKEN = 'made-up-token-1234';
const GUARDED = { token: `Bearer ${TOKEN}` };
const secret = 'SHOUTER_TOKEN';
const SHOUTS = { subscribes: ['text.written'], publishes: ['shout.made'], pollMs: 20 };
const ROLE = { observes: ['text.*'], publishes: ['shout.*'], changes: ['work', 'artifacts'], secrets: [secret] };

const storedIn = (dir) =>
  readdirSync(dir)
    .filter((name) => name.startsWith('journal.db'))
    .map((name) => readFileSync(join(dir, name), 'latin1'))
    .join();

function inEnvironment(value) {
  vi.stubEnv(secret, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe.each(VERSIONS)('the URL of an agent of protocol %s', (version) => {
  test('shows its card as a manifest, and adds it under a role with a token that is never stored', async () => {
    const dir = tempDir();
    const { url, heard } = await sdkAgent({ version, ...GUARDED });
    const { team, dataOf, logs } = await launch([], { dir, tree: { roles: { guest: ROLE, mute: {} } } });
    const remote = { ...SHOUTS, secret, token: TOKEN };
    expect(await team.invite(url, { remote, dryRun: true })).toMatchObject({
      name: 'Shouter',
      from: url,
      fits: ['guest'],
      manifest: {
        description: 'Says it louder.',
        version: '2.1.0',
        capabilities: ['shouting', 'text', 'loud'],
        takes: { 'text.written': {}, message: {} },
        publishes: { 'shout.made': {} },
        permissions: { observes: ['text.written'], publishes: ['shout.made'], secrets: [secret] },
      },
    });
    const refused = async (options) => (await refusal(team.invite(url, options))).message;
    expect(await refused({ remote, role: 'mute' })).toContain('which the role "mute" does not have in `secrets`');
    expect(await refused({ remote: { ...remote, token: 'another-token' }, role: 'guest' })).toContain('HTTP 401');
    expect(await team.agents()).toEqual([]);
    expect(await heard()).toEqual([]);

    await team.invite(url, { remote, role: 'guest', name: 'loud' });
    await team.publish('text.written', { say: 'whisper' });
    await team.idle();
    expect(dataOf('shout.made')).toEqual([{ text: `You gave Bearer [secret ${secret}].` }]);
    expect(await team.workspace.agents()).toMatchObject([{ name: 'loud', description: 'Says it louder.' }]);
    expect(await team.meters()).toMatchObject([{ name: 'loud', kind: 'guest', from: url, messages: 1 }]);
    expect(storedIn(dir)).toContain('You gave Bearer [secret');
    expect(storedIn(dir) + JSON.stringify(logs)).not.toContain(TOKEN);
  });
});

test('a guest is back after a restart while its remote is down, and catches up when that is back', async () => {
  inEnvironment(TOKEN);
  const dir = tempDir();
  const remote = await sdkAgent(GUARDED);
  const first = await launch([], { dir });
  await first.team.invite(remote.url, { name: 'loud', remote: { ...SHOUTS, secret } });
  await first.team.invite(remote.url, { name: 'twin', remote: { ...SHOUTS, secret } });
  await first.team.ask('loud', 'message', { text: 'echo Hi.' });
  await first.team.ask('twin', 'message', { text: 'echo Hi.' });
  await first.team.close();
  await remote.goDown();
  // Both are made from one address, on one thread, at the same time.
  const { team, until } = await launch([], { dir, threads: 1 });
  expect(await team.agents()).toMatchObject(Array(2).fill({ status: 'running', restarts: 0 }));
  expect(await team.workspace.agents({ capability: 'shouting' })).toHaveLength(2);
  await team.publish('text.written', { say: 'shout later' });
  await remote.comeBack();
  expect((await until('shout.made')).data).toEqual({ text: 'LATER' });
  await team.close();
  expect(await replay(defineTeam({ name: 'test', children: [] }), { dir })).toMatchObject({ differences: [] });
});

test('with a map the remote has its own names for events, and the team and its dead letters have theirs', async () => {
  const remote = await sdkAgent();
  const { team, dataOf } = await launch([]);
  const map = { 'text.written': 'note.added', 'shout.*': 'alarm.*' };
  await team.invite(remote.url, { remote: SHOUTS, map });
  for (const say of ['shout this', 'fail badly']) await team.publish('note.added', { say });
  await team.idle();
  expect((await remote.heard()).map(({ text }) => JSON.parse(text).type)).toEqual(['text.written', 'text.written']);
  expect(dataOf('alarm.made')).toEqual([{ text: 'THIS' }]);
  expect(await team.deadLetters.list()).toMatchObject([{ event: { type: 'note.added' } }]);
});

test('one provider takes over the events, asks and tasks of another, whose own tasks are cancelled', async () => {
  const [slow, quick] = [await sdkAgent(GUARDED), await sdkAgent()];
  const roles = { trusted: ROLE, guest: { ...ROLE, secrets: [] } };
  const { team, dataOf } = await launch([], { tree: { roles }, secrets: { [secret]: TOKEN } });
  await team.invite(slow.url, { name: 'loud', role: 'trusted', remote: { ...SHOUTS, secret, conversation: 'none' } });
  await team.publish('text.written', { say: 'wait gate' });
  const asked = team.ask('loud', 'message', { text: 'wait gate' });
  await team.workspace.addTask({ id: 'one', title: 'wait gate', owner: 'loud' });
  await slow.hears(3);
  await quick.open('gate');

  await team.invite(quick.url, { replace: 'loud', role: 'guest', remote: SHOUTS });
  expect((await asked).text).toBe('Begun. Done.');
  for (const { taskId } of await slow.heard()) await slow.cancels(taskId);
  await team.idle();
  expect(dataOf('shout.made')).toEqual([{ text: 'Begun. Done.' }]);
  expect(await team.workspace.task('one')).toMatchObject({ status: 'done', owner: 'loud' });
  expect(await quick.heard()).toHaveLength(3);
  expect([await team.deadLetters.list(), dataOf('troupe.denied')]).toEqual([[], []]);
});

test('a remote that replaces a local agent fills the registry, and is offered the tasks that are ready', async () => {
  inEnvironment(TOKEN);
  const { url } = await sdkAgent(GUARDED);
  const { team } = await launch([named('ann')]);
  await team.workspace.addTask({ id: 'one', title: 'shout this' });
  await team.invite(url, { replace: 'ann', remote: { secret, subscribes: ['troupe.task.ready'] } });
  await expect.poll(() => team.workspace.task('one')).toMatchObject({ status: 'done', result: { text: 'THIS' } });
  expect(await team.workspace.agents()).toMatchObject([{ name: 'ann', description: 'Says it louder.' }]);
});

test('a URL that cannot be used is refused with the reason, and the agent that it was to replace carries on', async () => {
  const [down, other] = [await sdkAgent(), await sdkAgent()];
  const astray = await sdkAgent({ pointsTo: other.url });
  await down.goDown();
  const { team, notes } = await launch([named('ann')]);
  const refused = async (url, remote) => (await refusal(team.invite(url, { replace: 'ann', remote }))).message;
  expect(await refused(down.url)).toContain(`The agent at ${down.url} cannot be reached`);
  expect(await refused(`${astray.url}nowhere/`)).toContain('HTTP 404. Check its URL.');
  expect(await refused(astray.url)).toContain('points to another host');
  expect(await refused(`${other.url}?key=hunter2`)).toMatch(/^(?!.*hunter2).*give a credential as `secret`/);
  expect(await refused(other.url, { secret })).toContain(`The secret ${secret} is not set`);
  expect(await refused(other.url, { token: TOKEN })).toContain('need a `secret`');
  expect(await refused(other.url, { subscribe: ['a'] })).toContain('subscribe');
  expect(await refused('./agent.js', { secret })).toContain('only for a URL');
  expect(await other.requests()).toBe(0);
  expect(await notes('ann')).toEqual([]);
});
