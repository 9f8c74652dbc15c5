import { type AgentDefinition, messageOf, type TeamDefinition, TroupeError } from '@troupe/core';
import { loadDefinition } from '../modules.js';
import type { Hub } from './hub.js';
import { headerPages } from './mail/pages.js';
import { type Landmarks, landmarksOf, relocate } from './relocation.js';
import type { Stored, TeamRecord } from './stored.js';
import { declare, putInOrder } from './tree/declared.js';
import { type Absence, type AgentRecord, type Branch, Member } from './tree/member.js';
import type { Newcomer } from './tree/membership.js';

const RETIRED = "it is no longer in the team's definition";

/** Builds the team in the hub from its definition and from what the journal holds, which for a new team is nothing. */
export async function restore(hub: Hub, team: TeamDefinition, stored: Stored, places: Landmarks): Promise<void> {
  const { roster, membership, spawns, ledger, windows, subscribers, journal, limits, teamId } = hub;
  const declared = declare(roster, team.children, roster.root, limits);
  checkOwner(team, stored, roster.declared);
  hub.roles.restore(stored.roles);
  for (const { name, inputJson } of declared) hub.vault.checkInput(name, inputJson);
  const landmarks = landmarksOf(places, team);
  ledger.write('team', '', JSON.stringify({ id: teamId, name: team.name, landmarks } satisfies TeamRecord));
  for (const [name, counts] of stored.supervisors) {
    const branch = name === '' ? roster.root : roster.supervisors.get(name);
    if (branch) Object.assign(branch, counts);
    else ledger.write('supervisor', name, null);
  }
  await reviveAll(hub, declared, stored, landmarks);
  for (const [name, record] of stored.subscriptions) subscribers.restore(name, record);
  // Nothing is numbered before these two are through, or it would be taken for history.
  await countMail(hub);
  await windows.replay(journal, ledger.head);

  for (const newcomer of declared) {
    const former = stored.agents.get(newcomer.name);
    if (former && !(former.standing === 'left' && former.keepsake)) continue;
    spawns.checkRoom(newcomer.name, (newcomer.options.thread ?? newcomer.definition.thread) === 'own');
    membership.join(newcomer, former);
  }
  putInOrder(roster, team.children, roster.root);
  resumeWaits(hub, stored);
}

/** Another team's file would retire every agent and turn its mail into dead letters. A new name alone is no such case. */
function checkOwner({ name }: TeamDefinition, { team, agents }: Stored, declared: ReadonlySet<string>): void {
  if (!team || team.name === name || [...declared].some((agent) => agents.has(agent))) return;
  const message = `This dir holds team "${team.name}", which has no agent in common with "${name}".`;
  throw new TroupeError('INVALID_OPTIONS', `${message} Give each team a dir of its own.`);
}

async function reviveAll(hub: Hub, declared: readonly Newcomer[], stored: Stored, landmarks: Landmarks): Promise<void> {
  const { roster, membership, ledger } = hub;
  const byName = new Map(declared.map((each) => [each.name, each]));
  const revive = (name: string, record: AgentRecord, code: AgentDefinition | Absence, parent: Branch) => {
    const member = new Member(name, record, code, parent, stored.cursorOf(name, record));
    const windows = stored.windowsOf(name);
    member.state = stored.stateOf(name);
    membership.enrol(member, windows);
    if (windows && !member.definition?.window) ledger.write('window', name, null);
    // The code may have been mended since, so it gets another try, and those that it spawned come back with it.
    const withMended = record.withParent && roster.members.get(parent.name)?.supervised;
    if ((record.unfit || withMended) && !member.leaving) roster.setStanding(member, 'active');
    else if (JSON.stringify(record) !== JSON.stringify(stored.agents.get(name))) roster.save(member);
  };
  // In the order in which they joined, so that each is there before those that it spawned.
  for (const [name, record] of [...stored.agents].sort(([, a], [, b]) => a.joined - b.joined)) {
    const current = record.spawned ? undefined : byName.get(name);
    const { under = '' } = record;
    const above = () => roster.below(roster.members.get(under) ?? roster.supervisors.get(under) ?? roster.root);
    if (record.standing === 'left') {
      if (!record.keepsake && !byName.has(name)) ledger.write('agent', name, null);
    } else if (current) revive(name, { ...record, ...membership.placeOf(current) }, current.definition, current.parent);
    else if (!record.spawned) revive(name, retiring(record), { reason: RETIRED }, above());
    else {
      const address = await relocate(record.address, stored.team?.landmarks ?? {}, landmarks);
      const code = await loadDefinition(address).catch((error): Absence => ({ reason: messageOf(error) }));
      revive(
        name,
        { ...record, address, subscribes: 'kind' in code ? code.subscribes : record.subscribes },
        code,
        above(),
      );
    }
  }
}

function retiring(record: AgentRecord): AgentRecord {
  return record.standing === 'done' || record.standing === 'leaving'
    ? record
    : { ...record, standing: 'retiring', reason: RETIRED };
}

async function countMail({ router, journal, ledger }: Hub): Promise<void> {
  for await (const page of headerPages(journal, router.earliestCursor(ledger.head), ledger.head)) router.route(page);
  router.routed = ledger.head;
}

function resumeWaits({ roster, timers, calls, windows, membership, background }: Hub, stored: Stored): void {
  for (const timer of stored.timers) timers.arm(roster.members.get(timer.agent) as Member, timer);
  for (const record of stored.answers) calls.restore(record);
  windows.setRunning(true);
  for (const member of roster.members.values()) {
    const { standing, reason = '' } = member.record;
    if (standing === 'done' || standing === 'leaving' || standing === 'retiring') {
      background(membership.leave(member, reason, standing));
    }
  }
}
