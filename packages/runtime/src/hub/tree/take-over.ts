// The moment at which one agent takes another's place. It is all done in one turn, and so is committed whole.
import { type Letter, type Relief, RUNTIME, type Sight, TroupeError, unwrapped, withSight } from '@troupe/core';
import type { Logger } from 'pino';
import type { AnswerRecord } from '../answers.js';
import type { Machines } from '../machines/machines.js';
import type { CatchUp } from '../mail/catch-up.js';
import { storedLetters } from '../mail/pages.js';
import type { Start } from '../threads/starts.js';
import type { Launcher } from './launcher.js';
import { agentsIn, type Member } from './member.js';
import type { Membership, Parts as MembershipParts } from './membership.js';
import type { Spawns } from './spawns.js';

export interface Parts extends MembershipParts {
  catchUp: CatchUp;
  membership: Membership;
  launcher: Launcher;
  machines: Machines;
  spawns: Spawns;
  log: Logger;
  background(work: Promise<unknown>): void;
}

/** What an agent that has ended had taken from its mailbox and not dealt with. */
export interface Estate {
  letters: Letter[];
  reliefs: Relief[];
}

export async function readEstate({ journal, asks, services }: Parts, { name, mailbox }: Member): Promise<Estate> {
  const reliefs = await services.relieve(name);
  const taken = asks.to.of(name).flatMap(({ seq }) => (seq <= mailbox.cursor ? seq : []));
  const asked = await storedLetters(journal, taken);
  const all = [...[...asked.values()].map(unwrapped), ...reliefs.flatMap(({ letters }) => letters)];
  const letters = [...new Map(all.map((letter) => [letter.event.seq, letter])).values()];
  return { letters: letters.sort((one, other) => one.event.seq - other.event.seq), reliefs };
}

function handOver({ ledger, asks, answers }: Parts, { name, mailbox }: Member, letters: readonly Letter[]): void {
  for (const { event, trail } of letters) {
    const ask = event.replyTo === undefined ? undefined : asks.get(event.replyTo);
    if (event.forgotten || (event.replyTo !== undefined && !ask)) continue;
    const json = JSON.stringify(event);
    const { seq } = ledger.append({
      type: 'troupe.handover',
      json,
      source: RUNTIME,
      to: name,
      cause: event.seq,
      trail,
    });
    // It is in the mailbox again, so it no longer counts as taken.
    if (ask) answers.saveAsk(Object.assign(ask, { seq }));
  }
  const message = `"${name}" was replaced after it had taken the ask, which the journal no longer has to hand over.`;
  asks.failAllTo(name, new TroupeError('AGENT_UNAVAILABLE', message), mailbox.cursor);
}

/** The newcomer reads on from the other's cursor. What was published up to `until` is routed as it was. */
function moveMailbox(hub: Parts, former: Member, { member, link, number }: Start, until: number): void {
  const { ledger, router, catchUp, roles } = hub;
  const { mailbox, record } = member;
  const { depth, eras = [{ patterns: former.mailbox.patterns }], sights } = former.mailbox;
  const cursor = depth === 0 ? Math.max(former.mailbox.cursor, router.routed) : former.mailbox.cursor;
  const upToNow = (all: readonly Sight[]) =>
    withSight(all, until, []).filter((each) => each.until !== undefined && each.until > cursor);
  const observes = sights && (roles.sightsOf(member)[0] as Sight).patterns;
  record.inherited = { until, observes, eras: upToNow(eras) };
  record.sights = sights && upToNow(sights);
  mailbox.sights = record.sights?.concat(roles.sightsOf(member));
  mailbox.follow(record.inherited.eras);
  Object.assign(mailbox, { cursor, depth });
  ledger.write('cursor', member.name, String(cursor));
  router.remove(former.mailbox);
  router.add(mailbox);
  link.call((host) => host.inherit(number, { until, observes }));
  mailbox.connect(mailbox.outlet);
  catchUp.offer(mailbox);
}

/**
 * A step that was cut off runs again in the newcomer, where its asks and its finished outside work must not. A claim
 * is no such case: the board tells the newcomer of that task, which it would otherwise begin twice.
 */
const outlivesAgent = ({ holder, name, idempotencyKey, lasting }: AnswerRecord): boolean =>
  typeof holder === 'number' &&
  Boolean(idempotencyKey || lasting || name.startsWith('ask:')) &&
  !name.startsWith('workspace.claim:');

export function takeOver(hub: Parts, former: Member, start: Start, estate: Estate, by: string): void {
  const { ledger, gate, roster, windows, timers, answers, hosts, membership, services, background } = hub;
  const newcomer = start.member;
  const { name, role, definition } = newcomer;
  timers.cancelAll(former);
  // The calls of a first step are the newcomer's own.
  answers.release(name, (call) => call.holder !== 0 && !outlivesAgent(call));
  handOver(hub, former, estate.letters);
  const news = { agent: name, from: newcomer.terms?.from, role: role ?? undefined, by };
  const { seq } = gate.announce('troupe.agent.replaced', news);

  roster.swap(former, newcomer);
  former.record.standing = 'left';
  hosts.vacate(former);
  moveMailbox(hub, former, start, seq);
  windows.replace(name, definition?.window, newcomer.mailbox, role === former.role);
  ledger.write('state', name, null);
  roster.save(newcomer);
  // Those that it had spawned are no longer below anyone, but each is marked as leaving within this turn.
  for (const spawn of former.brood ? agentsIn(former.brood).toReversed() : []) {
    background(membership.leave(spawn, `"${name}", which spawned it, was replaced`));
  }
  for (const relief of estate.reliefs) relief.commit();
  services.run('meter.follow', { agent: name }, { name: RUNTIME });
}
