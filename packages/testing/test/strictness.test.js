import { describe, expect, test } from 'vitest';
import { assistant, connect, user } from './client.js';

const text = (words, more) => ({ type: 'text', text: words, ...more });
const call = (id, more) => ({ type: 'tool_use', id, name: 'look', input: {}, ...more });
const result = (id, more) => ({ type: 'tool_result', tool_use_id: id, content: 'seen', ...more });
const image = (media_type, data = 'iVBORw0KGgo=') => ({ type: 'image', source: { type: 'base64', media_type, data } });
const tool = (name, schema) => ({ name, input_schema: { type: 'object', ...schema } });
const talk = (...contents) => ({ messages: contents.map((content, at) => (at % 2 ? assistant : user)(content)) });
const tools = (...offered) => ({ tools: offered });
const mark = { cache_control: { type: 'ephemeral' } };
const marked = (count) => ({ ...mark, ...talk(Array.from({ length: count - 1 }, () => text('Hi', mark))) });
const budget = (budget_tokens, more) => ({ thinking: { type: 'enabled', budget_tokens }, ...more });
const answered = talk('Hi', [call('a')], [result('a'), text('Go on')]);
const output = (a, more) => {
  const schema = { type: 'object', properties: { a }, additionalProperties: false, ...more };
  return { output_config: { format: { type: 'json_schema', schema } } };
};
const defined = (b) => output({ $ref: '#/$defs/b' }, { $defs: { b } });
const choosing = (name) => ({ ...tools(tool('look')), tool_choice: { type: 'tool', name } });

// biome-ignore format: a table
const rules = [
  ['a call with no result', /messages\.1: `tool_use` ids .* after: a\./, talk('Hi', [call('a')], 'Go on'), answered],
  ['a call at the end', /without `tool_result`/, talk('Hi', [call('a')]), talk('Hi', 'Well,')],
  ['a result after text', /without `tool_result`/, talk('Hi', [call('a')], [text('Go on'), result('a')]), answered],
  ['one call of two unanswered', /after: b\./, talk('Hi', [call('a'), call('b')], [result('a')]),
    { messages: [user('Hi'), assistant([call('a')]), assistant([call('b')]), user([result('b')]), user([result('a')])] }],
  ['a result with no call', /unexpected `tool_use_id`/, talk([result('a')]), answered],
  ['two results for a call', /single result/, talk('Hi', [call('a')], [result('a'), result('a')]), answered],
  ['a repeated id', /must be unique/, talk('Hi', [call('a')], [result('a')], [call('a')], [result('a')]),
    talk('Hi', [call('a')], [result('a')], [call('b')], [result('b')])],
  ['a bad id', /content\.0\.id/, talk('Hi', [call('a.b')], [result('a.b')]), answered],
  ['an input that is no object', /dictionary/, talk('Hi', [call('a', { input: [] })], [result('a')]), answered],
  ['a call by the user', /only be in `assistant`/, talk([call('a')]), answered],
  ['no messages', /at least one/, talk(), talk('Hi')],
  ['an empty string', /non-empty content/, talk(''), talk('Hi')],
  ['empty content', /messages\.1: .*non-empty/, talk('Hi', [], 'Go on'), talk('Hi', [])],
  ['an empty text block', /be non-empty/, talk([text('')]), talk([text('.')])],
  ['blank text', /non-whitespace/, talk(' \n'), talk(' .\n')],
  ['a blank system block', /system\.0/, { system: [text(' ')] }, { system: [text('Be brief.')] }],
  ['an empty error', /is_error/, talk('Hi', [call('a')], [result('a', { content: '', is_error: true })]),
    talk('Hi', [call('a')], [result('a', { content: '' })])],
  ['a space at the end of a last assistant message', /trailing/, talk('Hi', 'Well, '), talk('Hi', 'Well, ', 'Go on')],
  ['a lone surrogate', /surrogate/, talk('🙂'.slice(0, 1)), talk('🙂')],
  ['a lone surrogate in a key', /surrogate/, talk('Hi', [call('a', { input: { '\ud83d': 1 } })], [result('a')]), answered],
  ['a dot in the name of a tool', /tools\.0\.name/, tools(tool('a.b')), tools(tool('a_b-C1'))],
  ['a long name of a tool', /tools\.0\.name/, tools(tool('a'.repeat(65))), tools(tool('a'.repeat(64)))],
  ['two tools of one name', /unique/, tools(tool('a'), tool('a')), tools(tool('a'), tool('b'))],
  ['a schema that is no object', /should be 'object'/, tools(tool('a', { type: 'string' })), tools(tool('a'))],
  ...['oneOf', 'anyOf', 'allOf'].map((key) => [`${key} at the top`, /top level/, tools(tool('a', { [key]: [{}] })),
    tools(tool('a', { properties: { b: { [key]: [{}] } } }))]),
  ['a bad property', /Property keys/, tools(tool('a', { properties: { 'b[]': {} } })), tools(tool('a', { properties: { 'b.c': {} } }))],
  ['a tuple of draft 7', /2020-12/, tools(tool('a', { properties: { b: { items: [{}] } } })),
    tools(tool('a', { properties: { items: { prefixItems: [{}] } } }))],
  ['output with open fields', /additionalProperties/, output({ type: 'object' }), output({ type: 'string' })],
  ['output with a bound', /'maximum'/, output({ type: 'number', maximum: 3 }), output({ type: 'array', minItems: 1 })],
  ['recursive output', /recursive/, defined({ type: 'array', items: { $ref: '#/$defs/b' } }), defined({ type: 'string' })],
  ['the choice of an unknown tool', /not found/, choosing('leap'), choosing('look')],
  ['five cache marks', /Found 5/, marked(5), marked(4)],
  ['no model', /^model:/, { model: undefined }, {}],
  ['no max_tokens', /^max_tokens:/, { max_tokens: undefined }, { max_tokens: 0 }],
  ['an unknown field', /maxTokens/, { maxTokens: 5 }, { metadata: { user_id: 'u' } }],
  ['an unknown field of a block', /seq/, talk([text('Hi', { seq: 1 })]), talk([text('Hi')])],
  ['an unknown role', /role/, { messages: [{ role: 'tool', content: 'Hi' }] }, { messages: [user('Hi'), user('Ho')] }],
  ['an unknown media type', /media_type/, talk([image('image/svg+xml')]), talk([image('image/png')])],
  ['the wrong media type', /appears to be image\/png/, talk([image('image/gif')]), talk([image('image/png')])],
  ['an image that is not base64', /base64/, talk([image('image/png', 'data:,a=')]), talk([image('image/png')])],
  ['temperature with top_p', /both/, { temperature: 1, top_p: 1 }, { temperature: 1 }],
  ['a small thinking budget', /1024/, budget(1023), budget(1024)],
  ['a thinking budget of max_tokens', /greater than `thinking/, budget(2000), budget(1999)],
  ['thinking with a temperature', /temperature/, budget(1024, { temperature: 0 }), budget(1024, { temperature: 1 })],
  ['thinking with a forced tool', /forces/, budget(1024, choosing('look')), choosing('look')],
  ['a prompt past the context', /prompt is too long: 2001 tokens > 2000/, talk('x'.repeat(8004)), talk('x'.repeat(8000))],
];

test.each(rules)('%s is refused, and the valid form is not', async (_name, message, invalid, valid) => {
  const { model, create } = await connect(['ok'], { contextTokens: 2000 });
  await expect(create(invalid, { timeout: 30_000 })).rejects.toMatchObject({
    status: 400,
    type: 'invalid_request_error',
  });
  expect(model.refused).toEqual([expect.stringMatching(message)]);
  expect(model.requests).toEqual([]);
  expect((await create(valid)).content[0].text).toBe('ok');
});

describe('thinking', () => {
  const preamble = { system: 'Be brief.', ...tools(tool('look')) };

  async function thought() {
    const connection = await connect(() => ({ thinking: 'Hmm.', text: 'Yes.' }));
    const { content } = await connection.stream({ ...preamble, ...talk('Hi') }).finalMessage();
    return { ...connection, content };
  }

  test.each([
    ['its text', ([thinking, said]) => talk('Hi', [{ ...thinking, thinking: 'Hm.' }, said], 'Go on')],
    ['its place', ([thinking, said]) => talk('Hi', [said, thinking, said], 'Go on')],
    ['an earlier message', (content) => talk('Ho', content, 'Go on')],
    ['the system prompt', (content) => ({ ...talk('Hi', content, 'Go on'), system: 'Be long.' })],
    ['the tools', (content) => ({ ...talk('Hi', content, 'Go on'), tools: [] })],
  ])('is refused after a change of %s', async (_name, changed) => {
    const { create, content } = await thought();
    await expect(create({ ...preamble, ...changed(content) })).rejects.toThrow('Invalid `signature` in `thinking`');
  });

  test('cannot end a message', async () => {
    const { create, content } = await thought();
    await expect(create({ ...preamble, ...talk('Hi', [content[0]], 'Go on') })).rejects.toThrow('final block');
  });

  test.each([
    ['unchanged', (content) => talk('Hi', content, 'Go on')],
    ['under a new cache mark', (content) => talk([text('Hi', mark)], content, 'Go on')],
    ['dropped, under an edit', ([, said]) => talk('Ho', [said], 'Go on')],
  ])('passes %s, also at another scripted model', async (_name, next) => {
    const { content } = await thought();
    const { create } = await connect(['ok']);
    expect((await create({ ...preamble, ...next(content) })).content[0].text).toBe('ok');
  });

  test('passes in the middle of a message that went on after a pause', async () => {
    const { create, content } = await thought();
    const more = await create({ ...preamble, ...talk('Hi', content) });
    const last = await create({ ...preamble, ...talk('Hi', [...content, ...more.content], 'Go on') });
    expect(last.stop_reason).toBe('end_turn');
  });
});
