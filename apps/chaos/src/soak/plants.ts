import type { Plant } from '../stage.js';

export const LEAKS: Record<string, Plant> = {
  'tenant-kept': {
    about: "A host thread holds on to each agent that it has run, which shows in that thread's heap alone",
    find: 'this.tenants.set(order.start, tenant);',
    put: 'this.tenants.set(order.start, tenant); (this.leaked ??= []).push(tenant);',
  },
  'record-kept': {
    about: 'The record of an agent that has left stays in the journal',
    find: '!member.record.keepsake) ledger.write("agent", name, null);',
    put: '!member.record.keepsake);',
  },
  'thread-kept': {
    about: "An agent's own thread is not ended when it leaves",
    find: '!this.#shared.includes(link)) this.#retire(link);',
    put: '!this.#shared.includes(link));',
  },
};
