// Each host of a team under test imports this, to put the test's stand-ins into its agents.
import type { Adapter, AgentDefinition, Handler, Self } from '@troupe/core';
import { Peer } from '../remote/peer.js';
import { type Connection, type LookUp, partsOf, type StandIns } from './contract.js';
import { claudeTraits } from './plan.js';

function stubbed(definition: AgentDefinition, stub: NonNullable<StandIns['stub']>): AgentDefinition {
  const { logic, flat, state, start, migrate, resources, traits, ...kept } = definition;
  const handlers = stub.map(([pattern, handle]): [string, Handler] => [
    pattern,
    async ({ event, self }) => handle(event, partsOf(self)),
  ]);
  return { ...kept, on: Object.fromEntries(handlers) };
}

function withTools(definition: AgentDefinition, runs: StandIns['tools']): AgentDefinition {
  const claude = claudeTraits(definition);
  if (!claude || runs.length === 0) return definition;
  const tools = { ...claude.tools };
  for (const [name, run] of runs) {
    if (!tools[name]) continue;
    tools[name] = {
      ...tools[name],
      run: (input: unknown, { self, ...context }: { self: Self }) => run(input, context, partsOf(self)),
    };
  }
  return { ...definition, traits: { ...definition.traits, claude: { ...claude, tools } } };
}

export default function adapter({ end, lookUp: reference }: Connection): Adapter {
  // The test's thread is also the hub's, so a host has nothing better to do than wait for it.
  const peer = new Peer(end, Number.POSITIVE_INFINITY);
  process.on('exit', () => peer.close());
  const lookUp = peer.resolve(reference) as LookUp;
  return (definition, agent) => {
    const { stub, tools, resources } = lookUp(agent, definition.name);
    const adapted = stub ? stubbed(definition, stub) : withTools(definition, tools);
    return resources ? { ...adapted, resources: { open: () => resources } } : adapted;
  };
}
