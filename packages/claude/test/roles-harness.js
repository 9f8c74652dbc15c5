import { launchWith } from './harness.js';

/** Makes the calls that a message lists, and then ends the turn. Any other event gets a word. */
export function obeying({ text, results }) {
  const listed = results.length === 0 && text.match(/^\[\{"name".*\]$/gm)?.at(-1);
  return listed ? { calls: JSON.parse(listed) } : 'Done.';
}

export async function launchObeying(children, { roles, workspace, script = obeying, ...options } = {}) {
  const launched = await launchWith(children, script, { threads: 1, ...options, tree: { roles, workspace } });
  const lastOf = (agent) => launched.model.requests.findLast((request) => request.agent === agent);
  return {
    ...launched,
    lastOf,
    /** Has the agent's model call one tool, and resolves with the result that the model gets. */
    async use(agent, name, input = {}, more = {}) {
      await launched.chat(agent, JSON.stringify([{ name, input }]), more);
      const [{ failed, text }] = launched.model.requests.findLast(
        (each) => each.agent === agent && each.results.length > 0,
      ).results;
      return { failed, text: text.split('\n').slice(1, -1).join('\n') };
    },
    /** The request that a turn of the agent begins with now. */
    opening: (agent) => launched.chat(agent, 'Hello.').then(() => lastOf(agent)),
    denials: async () => (await launched.team.workspace.audit({ kind: 'denial' })).map(({ data }) => data.reason),
  };
}
