import { StreamResponse } from '@a2a-js/sdk';
import { expect, test } from 'vitest';
import { Progress } from '../../src/a2a/remote/client/progress.ts';

const parts = (...texts) => texts.map((text) => ({ text }));
const task = (more) => ({ task: { id: 'one', status: { state: 'TASK_STATE_COMPLETED' }, ...more } });
const artifact = (artifactId, ...texts) => ({ artifactId, parts: parts(...texts) });

test.each([
  ['the parts of a message', { message: { parts: [...parts('One.'), { data: {} }, ...parts('Two.')] } }, 'One.\nTwo.'],
  ['a message with no parts', { message: { messageId: 'm' } }, ''],
  ['the chunks of an artifact', task({ artifacts: [artifact('a', 'On', 'e.')] }), 'One.'],
  [
    'several artifacts',
    task({ artifacts: [artifact('a', 'One.'), artifact('b'), artifact('c', 'Two.')] }),
    'One.\n\nTwo.',
  ],
  ['a task that has only a history', task({ history: [{ role: 'ROLE_AGENT', parts: parts('One.') }] }), 'One.'],
  ["a task that has only the caller's words", task({ history: [{ role: 'ROLE_USER', parts: parts('One.') }] }), ''],
])('the text of an answer is read from %s', (_, event, text) => {
  const progress = new Progress();
  progress.take(StreamResponse.fromJSON(event));
  expect(progress.result).toMatchObject({ state: 'completed', text });
});
