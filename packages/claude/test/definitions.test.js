import { execFileSync } from 'node:child_process';
import { claudeAgent, tool } from 'troupe/claude';
import { expect, test } from 'vitest';
import { z } from 'zod';

const fine = tool({ description: 'Does nothing.', run() {} });

test.each([
  [{ model: undefined }, 'definition.model'],
  [{ tools: { 'look up': fine } }, 'definition.tools["look up"]: the name must be'],
  [{ tools: { lookUp: { ...fine, input: z.string() } } }, 'wrap it in z.object'],
  [{ tools: { lookUp: { ...fine, input: { type: 'object' } } } }, 'expected a zod schema'],
  [{ tools: { lookUp: { ...fine, approval: true } } }, "a person's name or a function"],
  [{ mcp: { files: { command: 'serve', url: 'http://127.0.0.1/' } } }, 'either `command`'],
  [{ publishes: { 'a.*': z.object({}) } }, 'one event type'],
  [{ temperature: 1 }, '"temperature"'],
  [{ version: 2 }, 'definition.version: a Claude agent has a statechart of its own'],
  [{ replies: { message: z.string() } }, 'give the ask an `output` schema'],
  [{ budget: { per: 'week' } }, 'definition.budget.per'],
])('a definition with a fault is refused with its place: %#', (fault, message) => {
  const define = () =>
    claudeAgent(import.meta, { name: 'clerk', model: 'claude-haiku-5-5', instructions: '', ...fault });
  expect(define).toThrow(
    expect.objectContaining({ code: 'INVALID_DEFINITION', message: expect.stringContaining(message) }),
  );
});

test('defining and starting a Claude agent loads neither the SDK nor the MCP client', () => {
  const hook = `export function resolve(name, context, next) {
    if (/^@(anthropic-ai|modelcontextprotocol)/.test(name)) throw new Error('Loaded ' + name);
    return next(name, context);
  }`;
  const program = `
    (await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const { defineTeam, startTeam } = await import('troupe');
    const { clerk } = await import('./agents.js');
    const anthropic = { baseURL: 'http://127.0.0.1:1', apiKey: 'unused' };
    await (await startTeam(defineTeam({ name: 'test', children: [clerk] }), { anthropic })).close();
    console.log(await import('@anthropic-ai/sdk').catch(({ message }) => message));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', program], {
    cwd: import.meta.dirname,
    encoding: 'utf8',
  });
  expect(output).toBe('Loaded @anthropic-ai/sdk\n');
});
