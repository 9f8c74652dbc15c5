// Erases what the journal holds of one conversation.
import {
  type Caller,
  type Header,
  type HubAccess,
  type Letter,
  quote,
  RUNTIME,
  TroupeError,
  type TroupeEvent,
} from '@troupe/core';
import type { Store, Stretch } from './store.js';

/** The runtime's events that repeat what a conversation said. The board's are the team's work, and stay. */
const TELLING = /^troupe\.(wake|denied|dead-letter|tool\.called|turn\.ended|budget\.spent|decision\.\w+)$/;

function isOurs(agent: string, { type, source, to, data }: TroupeEvent): boolean {
  if (source !== RUNTIME) return source === agent || (type === 'troupe.reply' && to === agent);
  if (type.startsWith('troupe.decision.')) return data.kind === 'approval' && data.requestedBy === agent;
  return (data.agent ?? to) === agent;
}

/** The events that a turn took, with those that opened its windows, and those that it made. */
async function lettersOf({ history }: HubAccess, agent: string, { seqs, until }: Stretch): Promise<Letter[]> {
  const taken = [...(await history.letters(seqs)).values()];
  const windows = taken.filter(({ event }) => event.type === 'troupe.window.closed');
  const triggers = await history.letters(windows.flatMap(({ event }) => event.cause ?? []));
  const letters = [...[...taken, ...triggers.values()].filter(({ event }) => event.source !== RUNTIME), ...windows];
  const causes = new Set(seqs);
  const wanted = ({ type, source }: Header) =>
    source === RUNTIME ? TELLING.test(type) : source === agent || type === 'troupe.reply';
  for await (const letter of history.between(seqs[0] as number, until, wanted)) {
    const { event } = letter;
    if (!causes.has(event.cause ?? 0) || event.forgotten || !isOurs(agent, event)) continue;
    causes.add(event.seq);
    letters.push(letter);
  }
  return letters.filter(({ event }) => !event.forgotten);
}

export async function forget(hub: HubAccess, store: Store, agent: string, key: string, caller: Caller): Promise<void> {
  function checkAtRest(): void {
    if (!store.find({ agent, key })) return;
    const message = `The conversation ${quote(key)} of "${agent}" has events that are not dealt with.`;
    throw new TroupeError('AGENT_UNAVAILABLE', `${message} Forget it once they are.`);
  }
  const found = new Map<number, Letter>();
  // It may have another turn while the journal is being read.
  for (let after = 0, more = true; more; ) {
    checkAtRest();
    await hub.history.untilRead([...found.values()]);
    const stretches = await store.stretches({ agent, key }, after);
    more = stretches.length > 0;
    for (const stretch of stretches) {
      for (const letter of await lettersOf(hub, agent, stretch)) found.set(letter.event.seq, letter);
      if (stretch.run) await hub.history.untilDropped(agent, stretch.run);
    }
    after = stretches.at(-1)?.until ?? after;
  }
  checkAtRest();
  const letters = [...found.values()];
  for (const { event } of letters) {
    if (event.type === 'troupe.decision.requested') hub.run('workspace.forgetDecision', { id: event.data.id }, caller);
  }
  store.erase(agent, key);
  store.eraseStretches({ agent, key });
  hub.history.erase(letters);
  hub.record('troupe.forgotten', { agent, seqs: [...found.keys()], by: caller.name });
}
