import { type HubAccess, RUNTIME, type Teammate } from '@troupe/core';
import type { Hub } from '../hub.js';
import type { Stored } from '../stored.js';
import { familyOf } from '../tree/member.js';
import { statusOf } from '../views.js';
import { openShelves, openTable } from './storage.js';

function describe(hub: Hub, name: string): Teammate | undefined {
  const member = hub.roster.members.get(name);
  if (!member) return undefined;
  const above: string[] = [];
  for (let branch = member.parent; branch !== hub.roster.root; ) {
    above.push(branch.name);
    // The branch that holds an agent's spawns has no parent of its own.
    branch = branch.parent ?? hub.roster.members.get(branch.name)?.parent ?? hub.roster.root;
  }
  const { definition, standing, record } = member;
  const active = standing === 'active';
  return { name, status: statusOf(hub, member), active, definition, inputJson: record.inputJson, above };
}

/** The hub, as services see it. */
export function accessTo(hub: Hub, stored: Stored): HubAccess {
  const { ledger, journal, gate, roster, asks, post, deadLetters, services, limits, log, background } = hub;
  return {
    clock: ledger.clock,
    limits,
    log,
    background,
    shelves: openShelves(ledger, journal),
    table: (kind) => openTable(ledger, kind, stored.ofService(kind)),
    settled: () => ledger.settled(),
    announce: (type, data, cause) => gate.announce(type, data, cause).seq,
    wake(to, type, data, standsFor) {
      const json = JSON.stringify(data);
      gate.enter({ type, json, source: RUNTIME, to, cause: standsFor.event.seq, trail: { standsFor } });
    },
    bury: (agent, letter, why) => deadLetters.bury(agent, letter, why),
    run: (command, data, caller) => services.run(command, data, caller),
    agents: {
      get: (name) => describe(hub, name),
      names: () => roster.members.keys(),
      broodSize(name) {
        const brood = roster.members.get(name)?.brood;
        return brood ? familyOf(brood).length : 0;
      },
    },
    supervisors: roster.supervisors,
    asks: {
      from: (agent) => asks.from.of(agent),
      reply(agent, replyTo, data, cause) {
        if (asks.get(replyTo)) post.reply(agent, replyTo, JSON.stringify(data), cause);
      },
      fail: (replyTo, why) => asks.fail(replyTo, why),
      stream: (replyTo, delta, text) => asks.stream(replyTo, delta, text),
    },
  };
}
