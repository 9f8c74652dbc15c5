import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { refusal, script, tempDir } from '../../runtime/test/harness.js';
import { deployment, named, unlessGone } from '../../runtime/test/recovery/processes.js';
import { launchRoles } from '../../runtime/test/roles/cast.js';

const roles = { lead: { changes: ['plan', 'assignments'], pauses: ['writer'] }, writer: { changes: ['*'] } };

/** A task goes from the lead to the writer, who asks a person and writes an artifact. */
async function work({ team, does }) {
  await does('lead', ({ self }) => self.workspace.addTask({ id: 't', title: 'T' }));
  await does('lead', ({ self }) => self.workspace.assign('t', { to: 'writer' }));
  await does('writer', ({ self }) => self.workspace.requestDecision({ id: 'd', question: 'Which?', owner: 'dana' }));
  await team.workspace.decide('d', { choice: 'This', by: 'dana' });
  await does('writer', ({ self }) => self.workspace.writeArtifact({ name: 'draft', content: 'Words', task: 't' }));
  await does('writer', ({ self }) => self.workspace.complete('t'));
  await does('writer', ({ self }) => self.pause('lead'));
  await does('lead', ({ self }) => self.pause('writer'));
  await team.resume('writer');
}

const lineOf = ({ kind, by, type }) => `${kind} ${by} ${type.slice('troupe.'.length)}`;

test('delegations, work, decisions, denials and control are each kept with their initiator and time', async () => {
  const launched = await launchRoles(roles);
  await work(launched);
  const { audit, verifyAudit } = launched.team.workspace;
  const entries = await audit();
  expect(entries.map(lineOf)).toEqual([
    'delegation troupe agent.joined',
    'delegation troupe agent.joined',
    'work lead task.added',
    'delegation lead task.assigned',
    'decision writer decision.requested',
    'decision dana decision.made',
    'work writer artifact.written',
    'work writer task.done',
    'denial writer denied',
    'control lead control',
    'control outside control',
  ]);
  const { seq, time, cause, data } = await launched.until('troupe.task.assigned');
  expect(entries[3]).toMatchObject({ index: 4, seq, time, cause, data });
  expect(await verifyAudit()).toEqual({ ok: true, entries: 11, forgotten: 0, head: entries[10].hash });
  expect(await audit({ after: 3, limit: 2 })).toEqual(entries.slice(3, 5));
  expect(await audit({ kind: 'work', by: 'writer' })).toEqual(entries.slice(6, 8));
});

test("each of an operator's calls is audited, and one that names nobody is not", async () => {
  const { team } = await launchRoles(roles);
  const actions = ['pause', 'resume', 'kill', 'stop', 'restart', 'remove'];
  for (const action of actions) await team[action]('writer');
  await refusal(team.pause('nobody'));
  const entries = await team.workspace.audit({ kind: 'control', by: 'outside' });
  expect(entries.map(({ data }) => [data.action, data.target])).toEqual(actions.map((action) => [action, 'writer']));
});

test('the chain can be checked from its entries alone, by the documented format', async () => {
  const launched = await launchRoles(roles);
  await work(launched);
  let previous = '';
  for (const { index, kind, by, seq, type, time, cause, payloadHash, hash } of await launched.team.workspace.audit()) {
    const fields = [previous, index, kind, by, seq, type, time, cause ?? null, payloadHash];
    previous = createHash('sha256').update(JSON.stringify(fields)).digest('hex');
    expect(hash).toBe(previous);
  }
  expect(await launched.team.workspace.verifyAudit({ anchor: previous })).toMatchObject({ ok: true, entries: 11 });
});

test('why follows an event, an artifact and a decision back to what came from outside', async () => {
  const launched = await launchRoles(roles);
  await work(launched);
  const { why } = launched.team.workspace;
  const typesOf = async (subject) => (await why(subject)).map(({ type }) => type);
  expect(await typesOf({ artifact: 'draft' })).toEqual(['troupe.artifact.written', 'run.async']);
  expect(await typesOf({ decision: 'd' })).toEqual(['troupe.decision.made', 'troupe.decision.requested', 'run.async']);
  expect((await why((await launched.until('troupe.denied')).seq)).at(-1)).toMatchObject({
    source: 'outside',
    to: 'writer',
  });
  expect((await refusal(why(1_000_000))).message).toContain('not come that far');
  expect((await refusal(why({ artifact: 'draft', decision: 'd' }))).code).toBe('INVALID_OPTIONS');
});

test('the audit outlasts trimming, with its data, and why ends where the kept events do', async () => {
  const options = { dir: tempDir(), retention: { maxAgeMs: 1 } };
  const first = await launchRoles(roles, options);
  await work(first);
  const entries = await first.team.workspace.audit();
  const { seq } = await first.team.publish('last');
  await expect.poll(() => first.team.workspace.why(seq).catch(({ message }) => message)).toContain('trimmed');
  await first.team.close();
  const { workspace } = (await launchRoles(roles, options)).team;
  expect(await workspace.audit()).toEqual(entries);
  expect(await workspace.verifyAudit({ anchor: entries.at(-1).hash })).toMatchObject({ ok: true, entries: 11 });
  expect((await workspace.why({ decision: 'd' })).map(({ type }) => type)).toEqual([
    'troupe.decision.made',
    'troupe.decision.requested',
  ]);
});

test('after SIGKILLs in the middle of work, the chain is whole and has each change once', async () => {
  const site = deployment([named('writer', { role: 'writer' })], { tree: { roles } });
  async function writeNotes({ self, say, args }) {
    for (let n = 0; n < 150; n++) {
      await self.workspace.writeNote({ name: `${args}-${n}`, content: n });
      if (n === 20) say('under way');
    }
  }
  let team = await site.start();
  for (const round of [1, 2]) {
    const { head } = await team.call('verifyAudit');
    const said = site.said().length;
    await team.call('send', 'writer', 'run.async', script(writeNotes, round)).catch(unlessGone);
    await site.hears(said + 1);
    await team.kill();
    team = await site.start();
    await team.call('idle');
    expect(await team.call('verifyAudit', { anchor: head })).toMatchObject({ ok: true, entries: 1 + round * 150 });
  }
  const written = (await team.call('audit', { kind: 'work' })).map(({ data }) => data.name);
  expect(written.toSorted()).toEqual((await team.call('notes')).map(({ name }) => name).sort());
});
