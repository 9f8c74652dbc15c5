// A second opinion: the main path against a mock server that others wrote.
import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test } from 'vitest';
import { launch } from '../../runtime/test/harness.js';
import { clerk } from './agents.js';

test('a turn with a tool, a publish and streamed text runs against aimock', async () => {
  const mock = new LLMock({ host: '127.0.0.1', port: 0, chunkSize: 4 });
  const answered = ({ messages }) => messages.some(({ role }) => role === 'tool');
  mock.on({ predicate: answered }, { content: 'It is a fold in space.' });
  const toolCalls = [
    { name: 'lookUp', arguments: '{"word":"tesseract"}' },
    { name: 'publish_observation_depth', arguments: '{"rating":3}' },
  ];
  mock.on({ userMessage: 'tesseract' }, { toolCalls });
  const baseURL = await mock.start();
  onTestFinished(() => mock.stop());

  const { team, dataOf } = await launch([clerk], { anthropic: { baseURL, apiKey: 'dummy' } });
  const deltas = [];
  const reply = await team.ask(
    'clerk',
    'message',
    { text: 'What is a tesseract?' },
    { onText: (delta) => deltas.push(delta) },
  );
  await team.idle();
  expect([reply.text, deltas.join('')]).toEqual(['It is a fold in space.', 'It is a fold in space.']);
  expect([dataOf('word.looked-up'), dataOf('observation.depth')]).toEqual([[{ word: 'tesseract' }], [{ rating: 3 }]]);
  expect(JSON.stringify(mock.getRequests().at(-1).body)).toContain('the meaning of tesseract');
});
