import { once } from 'node:events';
import { scriptedModel } from 'troupe/testing';
import { expect, test } from 'vitest';
import { asAgent, assistant, connect, user } from './client.js';

const textOf = async (message) => (await message).content[0].text;
const full = {
  thinking: 'Hmm, well.',
  text: 'Let me look 🙂🙂🙂',
  calls: [{ name: 'look', input: { word: 'ephemeral' } }],
};

test('a response is the same whether or not it is streamed, and text comes in several pieces', async () => {
  const { create, stream } = await connect(() => full);
  const deltas = [];
  const streamed = await stream()
    .on('text', (delta) => deltas.push(delta))
    .finalMessage();
  const whole = await create();
  for (const message of [streamed, whole]) {
    expect(message).toMatchObject({ model: 'claude-haiku-5-5', stop_reason: 'tool_use', usage: whole.usage });
    expect(message.content).toMatchObject([
      { type: 'thinking', thinking: full.thinking, signature: whole.content[0].signature },
      { type: 'text', text: full.text },
      { type: 'tool_use', ...full.calls[0] },
    ]);
  }
  expect(streamed.content[2].id).not.toBe(whole.content[2].id);
  expect(deltas.length).toBeGreaterThan(2);
  expect(deltas.every((delta) => delta.isWellFormed())).toBe(true);
});

test('steps are used in order, and a script that has run out says so and is not tried again', async () => {
  const { model, create, stream } = await connect(['one', async ({ text }) => `two: ${text}`, {}]);
  expect(await textOf(create())).toBe('one');
  expect(await textOf(create())).toBe('two: Hello');
  expect(await stream().finalMessage()).toMatchObject({ content: [], stop_reason: 'end_turn' });
  await expect(create(asAgent('depth'), { maxRetries: 2 })).rejects.toThrow(
    'The script has run out: it has 3 steps, and this is request 4 from "depth".',
  );
  expect(model.requests).toHaveLength(4);
  expect(model.refused).toEqual([]);
});

test('each agent has its own part of a script, and one with none is told the nearest', async () => {
  const { create } = await connect({ depth: ['deep'], 'say "hi"': ({ agent }) => agent });
  expect(await textOf(create(asAgent('say "hi"')))).toBe('say "hi"');
  expect(await textOf(create(asAgent('depth')))).toBe('deep');
  await expect(create(asAgent('dept'))).rejects.toThrow('named "dept". The nearest name is "depth".');
});

test('a request for a summary uses up no step, but does reach a script that is one function', async () => {
  const summary = { system: 'You write the summary of a conversation.' };
  const listed = await connect(['first']);
  expect(await textOf(listed.create(summary))).toMatch(/summary/);
  expect(await textOf(listed.create())).toBe('first');
  const single = await connect(({ agent }) => `for ${agent}`);
  expect(await textOf(single.create(summary))).toBe('for undefined');
});

test('a step that throws or returns no response fails its request', async () => {
  const { create } = await connect([() => Promise.reject(new Error('oops')), () => {}]);
  await expect(create()).rejects.toThrow('The script threw: oops');
  await expect(create()).rejects.toThrow('What the script returned');
});

test.each([
  [[{ text: 'hi' }], /is not a script/],
  [['hi'], /is not a script/],
  [[['ok', { txt: 'hi' }]], /Step 2 of the script.*txt/s],
  [[[], { context: 5 }], /context/],
])('a mistake in %j is refused at once', async (args, message) => {
  await expect(scriptedModel(...args)).rejects.toMatchObject({
    code: 'INVALID_OPTIONS',
    message: expect.stringMatching(message),
  });
});

test('a request is recorded with its agent, tools, last words and results', async () => {
  const { model, create } = await connect([{ calls: [{ name: 'look' }, { name: 'leap' }] }, 'done']);
  const common = { ...asAgent('depth'), tools: [{ name: 'look', input_schema: { type: 'object' } }] };
  const { content } = await create(common);
  const answers = [
    { type: 'tool_result', tool_use_id: content[1].id, content: 'fell', is_error: true },
    { type: 'tool_result', tool_use_id: content[0].id, content: [{ type: 'text', text: 'saw' }] },
    { type: 'text', text: 'And' },
    { type: 'text', text: 'more' },
  ];
  await create({ ...common, messages: [user('Hello'), assistant(content), user(answers)] });
  expect(model.requests[1]).toMatchObject({
    agent: 'depth',
    model: 'claude-haiku-5-5',
    system: common.system,
    tools: ['look'],
    text: 'And\nmore',
    results: [
      { name: 'leap', text: 'fell', failed: true },
      { name: 'look', text: 'saw', failed: false },
    ],
    body: { max_tokens: 2000 },
    signal: { aborted: false },
  });
});

test('usage is estimated from the sizes unless the response gives it', async () => {
  const { stream } = await connect(['x'.repeat(40), { usage: { input: 1, output: 2, cacheRead: 3, cacheWrite: 4 } }]);
  const estimated = await stream({ messages: [user('y'.repeat(400))] }).finalMessage();
  expect(estimated.usage).toMatchObject({ input_tokens: 100, output_tokens: 10, cache_read_input_tokens: 0 });
  expect((await stream().finalMessage()).usage).toEqual({
    input_tokens: 1,
    output_tokens: 2,
    cache_read_input_tokens: 3,
    cache_creation_input_tokens: 4,
  });
});

test('max_tokens cuts the last call in half', async () => {
  const input = { first: 1, second: 'x'.repeat(50) };
  const { stream } = await connect([
    {
      calls: [
        { name: 'a', input },
        { name: 'b', input },
      ],
      stopReason: 'max_tokens',
    },
  ]);
  const { content, stop_reason } = await stream().finalMessage();
  expect(stop_reason).toBe('max_tokens');
  expect(content.map((call) => call.input)).toEqual([input, { first: 1 }]);
});

test('an error has the status, type and headers that the SDK reads', async () => {
  const { create } = await connect([{ error: { status: 429, message: 'Slow down', headers: { 'retry-after': 7 } } }]);
  const error = await create().catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'RateLimitError', type: 'rate_limit_error', apiMessage: 'Slow down' });
  expect(error.headers.get('retry-after')).toBe('7');
  expect(error.requestID).toMatch(/^req_/);
});

test('a wrong key gets a 401, and reaches no script', async () => {
  const { model, client, params } = await connect(['hi']);
  await expect(client.withOptions({ apiKey: 'wrong' }).messages.create(params())).rejects.toMatchObject({
    status: 401,
    type: 'authentication_error',
  });
  expect(model.requests).toEqual([]);
});

test.each([
  ['overloaded', { type: 'overloaded_error', status: undefined }],
  ['disconnect', { message: expect.stringMatching(/terminated|connection/i) }],
])('a response that breaks off with %s fails after part of its text', async (breakOff, error) => {
  const { stream, create } = await connect(() => ({ text: 'abcdefgh', breakOff }));
  let text = '';
  const streaming = stream().on('text', (delta) => (text += delta));
  await expect(streaming.finalMessage()).rejects.toMatchObject(error);
  expect(text).toBe('abcd');
  await expect(create()).rejects.toThrow();
});

test('a silent stream stays open until the client hangs up, which aborts the signal', async () => {
  const { model, stream } = await connect([{ text: 'abcdefgh', breakOff: 'silence' }]);
  const streaming = stream();
  const ended = streaming.finalMessage().catch((error) => error.name);
  await streaming.emitted('text');
  const { signal } = model.requests[0];
  expect(signal.aborted).toBe(false);
  streaming.abort();
  await once(signal, 'abort');
  expect(await ended).toBe('APIUserAbortError');
});

test('close ends a request that is being delayed, and can be called again', async () => {
  const { model, create } = await connect([{ text: 'late', delayMs: 3_600_000 }]);
  const failed = create().catch((error) => error.name);
  await expect.poll(() => model.requests.length).toBe(1);
  await model.close();
  await model.close();
  expect(await failed).toBe('APIConnectionError');
});

test('200 requests are open at once', async () => {
  let release;
  const all = new Promise((resolve) => (release = resolve));
  const { model, stream } = await connect(({ text }) => {
    if (model.requests.length === 200) release();
    return all.then(() => text);
  });
  const words = Array.from({ length: 200 }, (_, index) => `word ${index}`);
  expect(await Promise.all(words.map((word) => stream({ messages: [user(word)] }).finalText()))).toEqual(words);
});

test('a forgotten await is an error, and does not leave a team to the real API', async () => {
  const promised = scriptedModel([]);
  expect(() => promised.anthropic).toThrow('await scriptedModel');
  await (await promised).close();
});
