import { expect, test } from 'vitest';
import { strictModel } from '../../claude/test/harness.js';
import { doorman, teller } from './agents.js';
import { HOUR, member, open, REVIEWER, simulate, task, tempDir, WORKER } from './harness.js';

const roles = { writer: WORKER, editor: REVIEWER, guest: { reads: ['notes'] } };
const crew = Object.keys(roles).map((role) => member(role, { role }));

test('one call says where the work stands, and says the same a day later', async () => {
  const dir = tempDir();
  const { team, board, as, advance } = await simulate(crew, { roles, dir });
  await board.setObjective({ goal: 'Publish' });
  await board.revisePlan({ add: [task('draft', { review: true }), task('print', { dependsOn: ['draft'] })] });
  await advance(HOUR);
  await as('writer').claim('draft');
  await as('writer').release('draft');
  await as('writer').claim('draft');
  await as('writer').writeArtifact({ name: 'text', content: 'Words' });
  for (const verdict of ['reject', 'approve']) {
    await advance(HOUR);
    await as('writer').complete('draft');
    await as('editor').review('draft', { verdict, findings: ['Hm.'] });
  }
  await board.requestDecision({ id: 'paper', question: 'Which paper?', owner: 'dana', holds: ['print'] });
  const status = await board.status();
  const nothing = { done: 0, rejected: 0, timeMs: 0, retries: 0, tokens: 0 };
  expect(status).toMatchObject({
    objective: { goal: 'Publish' },
    tasks: [
      { id: 'draft', status: 'done', owner: 'writer' },
      { id: 'print', status: 'blocked', dependsOn: ['draft'], blockers: [{ decision: 'paper', owner: 'dana' }] },
    ],
    decisions: [{ id: 'paper' }],
    artifacts: [{ name: 'text', task: 'draft' }],
    roles: [
      { role: 'writer', done: 1, rejected: 1, timeMs: 2 * HOUR, retries: 2, tokens: 0 },
      { role: 'editor', ...nothing },
      { role: 'guest', ...nothing },
    ],
  });
  expect(await as('guest').status()).toEqual({
    subTeams: [],
    tasks: [],
    decisions: [],
    artifacts: [],
    notes: [],
    roles: [],
  });
  await team.close();
  const later = await simulate(crew, {
    roles,
    dir,
    start: 24 * HOUR,
    workspace: { overdueAfterMs: Number.POSITIVE_INFINITY },
  });
  expect(await later.board.status()).toEqual(status);
});

test("a Claude agent's tokens count for its role", async () => {
  const model = await strictModel([{ text: 'Hello.', usage: { input: 100, output: 20 } }]);
  const { team, board } = await open([{ agent: teller, role: 'writer' }], { roles, anthropic: model.anthropic });
  await team.ask('teller', 'message', { text: 'Hello.' });
  await team.idle();
  expect((await board.status()).roles.map(({ tokens }) => tokens)).toEqual([120, 0, 0]);
});

test('any agent finds who is here, and sees others join and leave', async () => {
  const { team, as, said } = await open([...crew, doorman], { roles });
  await team.pause('writer');
  expect(await as('guest').agents({ role: 'writer' })).toEqual([
    { name: 'writer', description: 'Does as it is told.', capabilities: ['obeying'], role: 'writer', status: 'paused' },
  ]);
  await team.spawn(member('').agent, { name: 'temp' });
  await team.remove('editor');
  const found = await as('guest').agents({ capability: 'obeying' });
  expect(found.map(({ name }) => name)).toEqual(['writer', 'guest', 'temp']);
  await team.idle();
  expect(said().slice(-2)).toEqual(['doorman greets temp', 'doorman misses editor']);
});
