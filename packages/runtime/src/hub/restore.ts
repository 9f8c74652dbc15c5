import { type AgentDefinition, messageOf, type TeamDefinition } from '@troupe/core';
import { loadDefinition } from '../modules.js';
import type { Hub } from './hub.js';
import { headerPages } from './mail/pages.js';
import type { Stored } from './stored.js';
import { declare, putInOrder } from './tree/declared.js';
import { type Absence, type AgentRecord, type Branch, Member } from './tree/member.js';
import type { Newcomer } from './tree/membership.js';

/** Builds the team in the hub from its definition and from what the journal holds, which for a new team is nothing. */
export async function restore(hub: Hub, team: TeamDefinition, stored: Stored): Promise<void> {
  const { roster, membership, spawns, ledger, windows, journal, limits } = hub;
  const declared = declare(roster, team.children, roster.root, limits);
  await reviveAll(hub, declared, stored);
  // Nothing is numbered before these two are through, or it would be routed ahead of the history.
  await countMail(hub);
  await windows.replay(journal, ledger.head);

  for (const newcomer of declared.filter(({ name }) => !stored.agents.has(name))) {
    spawns.checkRoom(newcomer.name, (newcomer.options.thread ?? newcomer.definition.thread) === 'own');
    membership.join(newcomer);
  }
  putInOrder(roster, team.children, roster.root);
  resumeWaits(hub, stored);
}

async function reviveAll(hub: Hub, declared: readonly Newcomer[], stored: Stored): Promise<void> {
  const { roster, membership, ledger } = hub;
  const byName = new Map(declared.map((each) => [each.name, each]));
  const revive = (name: string, record: AgentRecord, code: AgentDefinition | Absence, parent: Branch) => {
    const member = new Member(name, record, code, parent, stored.cursorOf(name, record));
    const windows = stored.windowsOf(name);
    member.state = stored.stateOf(name);
    membership.enrol(member, windows);
    if (windows && !member.definition?.window) ledger.write('window', name, null);
    return member;
  };
  // In the order in which they joined, so that each is there before those that it spawned.
  for (const [name, record] of [...stored.agents].sort(([, a], [, b]) => a.joined - b.joined)) {
    if (record.standing === 'left') continue;
    const current = record.spawned ? undefined : byName.get(name);
    if (current) {
      roster.save(revive(name, { ...record, ...membership.placeOf(current) }, current.definition, current.parent));
      continue;
    }
    const code = await codeOf(record);
    const { under = '' } = record;
    const parent = roster.below(roster.members.get(under) ?? roster.supervisors.get(under) ?? roster.root);
    revive(name, 'kind' in code ? { ...record, subscribes: code.subscribes } : record, code, parent);
  }
}

async function codeOf({ spawned, address }: AgentRecord): Promise<AgentDefinition | Absence> {
  if (!spawned) return { standing: 'stopped', reason: "It is no longer in the team's definition." };
  try {
    return await loadDefinition(address);
  } catch (error) {
    return { standing: 'failed', reason: messageOf(error) };
  }
}

async function countMail({ roster, router, journal, ledger }: Hub): Promise<void> {
  let oldest = ledger.head;
  for (const { mailbox } of roster.members.values()) oldest = Math.min(oldest, mailbox.cursor);
  for await (const page of headerPages(journal, oldest, ledger.head)) router.route(page);
  router.routed = ledger.head;
}

function resumeWaits({ roster, timers, calls, windows, membership, background }: Hub, stored: Stored): void {
  for (const timer of stored.timers) timers.arm(roster.members.get(timer.agent) as Member, timer);
  for (const record of stored.answers) calls.restore(record);
  windows.setRunning(true);
  for (const member of roster.members.values()) {
    const { standing, reason = '' } = member.record;
    if (standing === 'done' || standing === 'leaving') background(membership.leave(member, reason, standing));
  }
}
