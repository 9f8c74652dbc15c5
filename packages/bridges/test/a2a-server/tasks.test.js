import { serveA2A } from 'troupe/a2a';
import { describe, expect, test } from 'vitest';
import { gate, refusal } from '../../../runtime/test/harness.js';
import { clerk, sage } from './agents.js';
import { answerOf, assembled, chunksOf, noteOf, sdkClient, served, stateOf, TOKEN, untilThere } from './serving.js';

const caller = sdkClient();

describe.each(['1.0', '0.3'])('with the client of %s', (version) => {
  async function calling(agent, options) {
    const all = await served([agent], options);
    return { ...all, client: caller(all.server.urlOf(agent.name), TOKEN, version) };
  }

  test('a message reaches the agent as an ask with its text, and the reply is the artifact of the task', async () => {
    const { team, client } = await calling(clerk);
    const task = await client.send('Hello', { messageId: 'first', contextId: 'ours' });
    expect([stateOf(task), answerOf(task), task.contextId]).toEqual(['completed', 'You said: Hello', 'ours']);
    expect(task.history).toMatchObject([{ messageId: 'first', role: 'ROLE_USER', parts: [{ text: 'Hello' }] }]);
    expect(await team.ask('clerk', 'seen')).toEqual([{ source: 'a2a', data: { text: 'Hello' } }]);
    expect(await client.get(task.id)).toEqual(task);
    expect((await client.get(task.id, { historyLength: 0 })).history).toBeUndefined();
  });

  test('a task that is not waited for can be looked up, subscribed to and cancelled', async () => {
    const { client } = await calling(clerk);
    const door = gate();
    const task = await client.begin(`wait ${door.path}`);
    expect([stateOf(task), stateOf(await client.get(task.id))]).toEqual(['working', 'working']);
    const other = await client.begin('Never mind');
    expect(stateOf(await client.cancel(other.id))).toBe('canceled');
    const stream = client.resubscribe(task.id);
    await expect.poll(() => stream.events).toHaveLength(1);
    door.open();
    const events = await stream;
    expect([events[0].task.id, assembled(events)]).toEqual([task.id, `You said: wait ${door.path}`]);
    expect(stateOf(events.at(-1).statusUpdate)).toBe('completed');
    expect((await refusal(client.cancel(task.id))).name).toBe('TaskNotCancelableError');
    expect((await refusal(client.resubscribe(task.id))).name).toBe('UnsupportedOperationError');
    expect((await refusal(client.get('nothing'))).name).toBe('TaskNotFoundError');
  });

  test("a Claude agent's text is streamed before its turn ends, and a later response replaces an earlier", async () => {
    let answer;
    const later = new Promise((resolve) => (answer = resolve));
    const { client } = await calling(sage, {
      script: [{ text: 'Let me look.', calls: [{ name: 'look' }] }, () => later],
    });
    const stream = client.stream('What is there?');
    await expect.poll(() => assembled(stream.events)).toBe('Let me look.');
    answer('There is a long row of herons on the far bank.');
    const events = await stream;
    expect(stateOf(events[0].task)).toBe('working');
    expect(assembled(events)).toBe('There is a long row of herons on the far bank.');
    expect(chunksOf(events).findIndex(({ lastChunk }) => lastChunk)).toBe(chunksOf(events).length - 1);
    expect(stateOf(events.at(-1).statusUpdate)).toBe('completed');
    expect(answerOf(await client.get(events[0].task.id))).toBe(assembled(events));
  });

  test('a reply can ask for more, and the next message brings its memo back', async () => {
    const { client } = await calling(clerk);
    const asked = await client.send('order tea');
    expect([stateOf(asked), noteOf(asked)]).toEqual(['input_required', 'Which size?']);
    const astray = await refusal(client.send('large', { taskId: asked.id, contextId: 'another' }));
    expect(astray.message).toMatch(/belongs to the context/);
    const done = await client.send('large', { taskId: asked.id });
    expect([done.id, stateOf(done), answerOf(done)]).toEqual([asked.id, 'completed', 'One large tea.']);
    expect(done.history.map(({ parts }) => parts[0].text)).toEqual(['order tea', 'Which size?', 'large']);
    expect((await refusal(client.send('small', { taskId: asked.id }))).name).toBe('UnsupportedOperationError');
  });

  test('an agent that throws fails the task, and only the log has its error', async () => {
    const { client, logs } = await calling(clerk);
    const task = await client.send('throw');
    expect([stateOf(task), noteOf(task)]).toEqual(['failed', '"clerk" failed on this task. The team\'s log says why.']);
    expect(JSON.stringify(task)).not.toMatch(/agents\.js|No such file/);
    expect(logs.find((line) => line.task === task.id).msg).toMatch(/No such file/);
  });

  test('a wrong token is refused, for a stream too', async () => {
    const { server, team } = await calling(clerk);
    const stranger = caller(server.urlOf('clerk'), 'guess', version);
    expect((await refusal(stranger.send('Hello'))).message).toMatch(/401.*send your token/);
    expect((await refusal(stranger.stream('Hello'))).message).toMatch(/send your token/);
    expect(await team.ask('clerk', 'seen')).toEqual([]);
  });
});

test('the same message starts no second task, and its id cannot be used for another', async () => {
  const { team, server } = await served([clerk]);
  const client = caller(server.urlOf('clerk'));
  const tasks = await Promise.all([1, 2, 3, 4].map(() => client.send('Hello', { messageId: 'once' })));
  const [{ task: streamed }] = await client.stream('Hello', { messageId: 'once' });
  for (const task of [...tasks, streamed]) expect(task).toEqual(tasks[0]);
  expect((await refusal(client.send('Goodbye', { messageId: 'once' }))).message).toMatch(/used for another message/);
  expect(await team.ask('clerk', 'seen')).toHaveLength(1);
});

test('parts of data reach the agent as JSON, a reply without text comes as JSON, and a file is refused', async () => {
  const { server } = await served([clerk]);
  const client = caller(server.urlOf('clerk'));
  const parts = [{ text: 'See' }, { data: { size: 3 } }];
  expect(answerOf(await client.send('', { parts }))).toBe('You said: See\n{"size":3}');
  expect(answerOf(await client.send('json {"total":7}'))).toBe('{"total":7}');
  expect(answerOf(await client.send('json {"text":"","cost":7}'))).toBe('');
  expect((await refusal(client.send('', { parts: [{ raw: 'aGk=' }] }))).name).toBe('ContentTypeNotSupportedError');
  expect((await refusal(client.send('', { parts: [] }))).message).toMatch(/params\.message\.parts/);
});

test('tasks are listed in pages, the newest first, and by context and state', async () => {
  const { server } = await served([clerk]);
  const client = caller(server.urlOf('clerk'));
  const tasks = [];
  for (const text of ['one', 'two', 'three']) tasks.push(await client.send(text, { contextId: 'counting' }));
  const open = await client.send('order tea');
  const first = await client.list({ pageSize: 3 });
  const second = await client.list({ pageSize: 3, pageToken: first.nextPageToken });
  expect([first.totalSize, first.tasks.length, second.nextPageToken]).toEqual([4, 3, undefined]);
  const listed = [...first.tasks, ...second.tasks];
  expect(listed.map(({ id }) => id).sort()).toEqual([...tasks, open].map(({ id }) => id).sort());
  const times = listed.map(({ status }) => status.timestamp);
  expect(times).toEqual(times.toSorted().reverse());
  expect(listed.some(({ artifacts }) => artifacts)).toBe(false);
  const counted = await client.list({ contextId: 'counting', includeArtifacts: true });
  expect(counted.tasks.map(answerOf).sort()).toEqual(['You said: one', 'You said: three', 'You said: two']);
  expect((await client.list({ status: 'TASK_STATE_INPUT_REQUIRED' })).tasks).toEqual([open]);
  expect((await client.list({ statusTimestampAfter: '2999-01-01T00:00:00Z' })).tasks).toBeUndefined();
  expect((await refusal(client.list({ pageToken: 'next' }))).message).toMatch(/nextPageToken/);
});

test('a close gives those who wait their tasks as they stand, and the next server has the answers', async () => {
  const { team, server } = await served([clerk]);
  const client = caller(server.urlOf('clerk'));
  const door = gate();
  const waiting = client.send(`wait ${door.path}`);
  await untilThere(`${door.path}.begun`);
  await server.close();
  const task = await waiting;
  expect(stateOf(task)).toBe('working');
  door.open();
  await team.idle();
  const next = await serveA2A(team, { agents: ['clerk'], token: 'changed' });
  expect(stateOf(await caller(next.urlOf('clerk'), 'changed').get(task.id))).toBe('completed');
  await team.close();
  expect((await refusal(fetch(next.urlOf('clerk')))).message).toBe('fetch failed');
  await next.close();
});
