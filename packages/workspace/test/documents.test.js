import { describe, expect, test } from 'vitest';
import { expectRefused, open, refusal, task, tempDir } from './harness.js';

describe.each(['Artifact', 'Note'])('%ss', (kind) => {
  const [write, read] = [`write${kind}`, `read${kind}`];

  test('of two writes on one version the second is refused with the current one', async () => {
    const { board, as } = await open(['a', 'b']);
    expect(await board[read]('doc')).toBeUndefined();
    await expectRefused(board[write]({ name: 'doc', content: 0, version: 1 }), 'yet', 'VERSION_CONFLICT');
    await board[write]({ name: 'doc', content: null });
    await as('a')[write]({ name: 'doc', content: 'by a', version: 1 });
    for (const stale of [{ version: 1 }, {}]) {
      const error = await refusal(as('b')[write]({ name: 'doc', content: 'by b', ...stale }));
      expect(error).toMatchObject({ code: 'VERSION_CONFLICT', details: { version: 2 } });
    }
    expect(await board[read]('doc')).toMatchObject({ version: 2, content: 'by a', by: 'a' });
    expect(await board[read]('doc', { version: 1 })).toMatchObject({ content: null, by: 'outside' });
    await expectRefused(board[read]('doc', { version: 3 }), 'Its newest is 2');
  });
});

test('a task names the versions that were submitted, whatever is written later', async () => {
  const { board, as } = await open(['a', 'b']);
  await board.addTask(task('t', { owner: 'a', review: true }));
  await as('a').writeArtifact({ name: 'doc', content: 'first' });
  await as('a').writeArtifact({ name: 'doc', content: 'second', version: 1 });
  await as('a').complete('t');
  await board.writeArtifact({ name: 'doc', content: 'third', version: 2, task: 't' });
  expect((await as('b').review('t', { verdict: 'approve' })).artifacts).toEqual([{ name: 'doc', version: 2 }]);
});

test('agents that read, write and try again lose no update', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const { team, board, run } = await open(names);
  await board.writeArtifact({ name: 'list', content: [] });
  async function append({ board, self }) {
    for (let written = 0; written < 5; ) {
      const { content, version } = await board.readArtifact('list');
      try {
        await board.writeArtifact({ name: 'list', content: [...content, self.name], version });
        written++;
      } catch (error) {
        if (error.code !== 'VERSION_CONFLICT') throw error;
      }
    }
  }
  await Promise.all(names.map((name) => run(name, append)));
  await team.idle();
  expect((await board.readArtifact('list')).content.toSorted()).toEqual(names.flatMap((name) => Array(5).fill(name)));
});

test('an artifact says who made it, for what and from what, across a reopening', async () => {
  const dir = tempDir();
  const before = await open(['a'], { dir });
  const a = before.as('a');
  await before.board.addTask(task('t', { description: 'Write it up.', owner: 'a' }));
  await a.writeNote({ name: 'facts', content: 'old', sources: ['paper.pdf'] });
  await a.writeArtifact({ name: 'outline', content: '1.', sources: [{ note: 'facts' }], instruction: 'Be brief.' });
  await a.writeNote({ name: 'facts', content: 'new', version: 1, sources: ['later.pdf'] });
  await a.writeArtifact({ name: 'article', content: 'Text', sources: [{ artifact: 'outline' }, 'talk.mp3'] });
  await expectRefused(a.writeArtifact({ name: 'x', content: '', sources: [{ artifact: 'outlin' }] }), '"outline"');
  await before.team.close();

  const { board } = await open(['a'], { dir });
  expect(await board.provenance('article')).toMatchObject({
    artifacts: [
      { name: 'article', by: 'a', task: 't', instruction: 'Write it up.' },
      { name: 'outline', instruction: 'Be brief.' },
    ],
    notes: [{ name: 'facts', version: 1 }],
    outside: ['talk.mp3', 'paper.pdf'],
  });
  expect((await board.artifacts()).map(({ name }) => name)).toEqual(['outline', 'article']);
});

test('a write is for the one task that its writer can work on, and for none if there are two', async () => {
  const dir = tempDir();
  const before = await open(['a'], { dir });
  const later = (id) => task(id, { owner: 'a', dependsOn: ['first'] });
  await before.board.revisePlan({ add: [task('first', { owner: 'a' }), later('second'), later('third')] });
  await before.team.close();
  const a = (await open(['a'], { dir })).as('a');
  const written = [];
  for (const name of ['first', 'second', 'third']) {
    written.push((await a.writeArtifact({ name, content: '' })).task);
    await a.complete(name);
  }
  expect(written).toEqual(['first', undefined, 'third']);
});

test("only a task's owner makes its artifacts, and anyone may add a note about it", async () => {
  const { board, as } = await open(['a', 'b']);
  await board.addTask(task('t', { owner: 'a' }));
  await board.assign('t', { to: 'b' });
  const write = { name: 'draft', content: 'late', task: 't' };
  await expectRefused(as('a').writeArtifact(write), 'any more');
  expect(await as('a').writeNote(write)).toMatchObject({ task: 't' });
  await as('b').complete('t');
  await expectRefused(as('b').writeArtifact(write), 'is done');
});
