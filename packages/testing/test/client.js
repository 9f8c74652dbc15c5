import Anthropic from '@anthropic-ai/sdk';
import { scriptedModel } from 'troupe/testing';
import { onTestFinished } from 'vitest';

export const user = (content) => ({ role: 'user', content });
export const assistant = (content) => ({ role: 'assistant', content });
export const asAgent = (name) => ({
  system: `Be brief.\n\nYou are ${JSON.stringify(name)}, one agent in a team. More.`,
});

/** A scripted model for one test, and the real SDK pointed at it. */
export async function connect(script, options) {
  const model = await scriptedModel(script, options);
  onTestFinished(() => model.close());
  const client = new Anthropic({ ...model.anthropic, authToken: null, maxRetries: 0 });
  const params = (more) => ({ model: 'claude-haiku-5-5', max_tokens: 2000, messages: [user('Hello')], ...more });
  return {
    model,
    client,
    params,
    create: (more, how) => client.messages.create(params(more), how),
    stream: (more, how) => client.messages.stream(params(more), how),
  };
}
