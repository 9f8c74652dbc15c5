import { expect, test } from 'vitest';
import { launch, refusal, tempDir } from '../../runtime/test/harness.js';

test('a decision is on the record across a reopening, and is made once, by its owner', async () => {
  const dir = tempDir();
  const before = await launch([], { dir });
  const request = { id: 'title', question: 'Which title?', owner: 'dana' };
  await before.team.workspace.requestDecision(request);
  await before.team.workspace.requestDecision({ ...request, id: 'cover', owner: 'lee' });
  expect((await refusal(before.team.workspace.requestDecision(request))).message).toContain('already');
  await before.team.close();

  const { team, until } = await launch([], { dir });
  const { decide, decisions } = team.workspace;
  expect(await decisions({ owner: 'dana' })).toMatchObject([{ ...request, status: 'open', requestedBy: 'outside' }]);
  expect((await refusal(decide('titel', { choice: 'A', by: 'dana' }))).message).toContain('"title"');
  expect((await refusal(decide('title', { choice: 'A' }))).message).toContain('answer.by');
  const answers = await Promise.allSettled(['A', 'B'].map((choice) => decide('title', { choice, by: 'dana' })));
  expect(answers.map(({ status }) => status)).toEqual(['fulfilled', 'rejected']);
  expect((await until('troupe.decision.made')).data).toMatchObject({ id: 'title', choice: 'A', by: 'dana' });
  expect(await decisions({ status: 'open' })).toMatchObject([{ id: 'cover' }]);
});
