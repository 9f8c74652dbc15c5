import { deepFreeze, type Harness } from '@troupe/core';
import { lineEnds } from '../remote/line.js';
import { Peer } from '../remote/peer.js';
import { type Connection, type LookUp, type StandIns, selfFrom } from './contract.js';
import type { Chosen, Plan } from './plan.js';

/** The test's thread is also the hub's, so it cannot wait for ever on a host that hangs. */
const PATIENCE_MS = 10_000;

function offer({ stub, tools, resources }: Chosen): StandIns {
  return {
    stub:
      stub &&
      Object.entries(stub).map(([pattern, handle]) => [
        pattern,
        async (event, self) => void (await handle({ event: deepFreeze(event), self: selfFrom(self) })),
      ]),
    tools: Object.entries(tools).map(([name, run]) => [
      name,
      async (input, context, self) => run(input, { ...context, self: selfFrom(self) }),
    ]),
    resources,
  };
}

/** Lends the test's functions and objects to the hosts. */
export class Lender implements NonNullable<Harness['hosts']> {
  readonly module = new URL('./stand-ins.js', import.meta.url).href;
  readonly #plan: Plan;

  constructor(plan: Plan) {
    this.#plan = plan;
  }

  connect(ended: AbortSignal): { data: Connection; transfer: unknown[] } {
    const [near, far] = lineEnds();
    const peer = new Peer(near, PATIENCE_MS);
    ended.addEventListener('abort', () => peer.close());
    const lookUp: LookUp = (agent, definition) => {
      const chosen = this.#plan(agent, definition);
      if (chosen.resources) peer.refer(chosen.resources);
      return offer(chosen);
    };
    return { data: { end: far, lookUp: peer.refer(lookUp) }, transfer: [far.port] };
  }
}
