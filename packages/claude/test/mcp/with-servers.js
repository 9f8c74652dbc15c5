import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launchWith, tempDir } from '../harness.js';

const ENTRY = new URL('../../../../dist/claude.js', import.meta.url);

const sourceOf = (spec) => `
import { claudeAgent } from ${JSON.stringify(ENTRY)};

const spec = ${JSON.stringify(spec)};
for (const server of Object.values(spec.mcp)) {
  const { guarded } = server;
  delete server.guarded;
  if (guarded) server.approval = ({ tool }) => tool === guarded && 'dana';
}
const tools = { one__echo: { description: 'Has the name of an MCP tool.', run: () => 'its own' } };

export const user = claudeAgent(import.meta, { name: 'user', model: 'claude-haiku-5-5', instructions: '', tools, ...spec });
`;

/** An agent named `user`. Its servers' ports and folders are known only now, so its module is written now. */
export async function agentWith(mcp) {
  const path = join(tempDir(), 'user.mjs');
  writeFileSync(path, sourceOf({ mcp }));
  return (await import(pathToFileURL(path).href)).user;
}

/** Makes the calls that a message lists, and answers with their results. */
export function obeying({ text, results }) {
  return results.length > 0 ? JSON.stringify(results) : { calls: JSON.parse(text.match(/^\[.*\]$/gm).at(-1)) };
}

/** A server's `guarded` names the one tool that dana must approve. */
export async function launchUser(mcp, options) {
  const launched = await launchWith([await agentWith(mcp)], obeying, options);
  async function use(name, input = {}, more = {}) {
    const [result] = JSON.parse(await launched.chat('user', JSON.stringify([{ name, input }]), more));
    return { failed: result.failed, text: result.text.split('\n').slice(1, -1).join('\n') };
  }
  return { ...launched, use };
}
