import { isDeepStrictEqual } from 'node:util';
import type { JournalReader } from '@troupe/journal';
import { letterOf } from '../hub/envelope.js';
import type { Deed } from '../hub/trace.js';

/** The order of an object's keys is no difference, and neither are the numbers in the id of a statechart's delay. */
function essenceOf(deed: Deed): object {
  if (deed.kind === 'cancel' && deed.id.startsWith('xstate:')) return { kind: deed.kind };
  return { ...deed, json: 'json' in deed && deed.json !== undefined ? JSON.parse(deed.json) : undefined };
}

export function isSameDeed(one: Deed, other: Deed): boolean {
  return isDeepStrictEqual(essenceOf(one), essenceOf(other));
}

export function inWords(deed: Deed | undefined): string {
  switch (deed?.kind) {
    case undefined:
      return 'nothing';
    case 'publish':
      return `publish "${deed.type}" ${deed.json}`;
    case 'send':
    case 'ask':
      return `${deed.kind} "${deed.to}" "${deed.type}" ${deed.json}`;
    case 'reply':
      return `reply ${deed.json} to ${deed.replyTo}`;
    case 'after':
    case 'every':
      return `${deed.kind} ${deed.ms} ms "${deed.type}" ${deed.json}`;
    case 'cancel':
      return `cancel the timer ${deed.id.replace(/^id:/, '')}`;
    case 'refusal':
      return `refuse the event (${deed.reason})`;
    case 'done':
      return `reach a final state ${deed.json ?? ''}`.trim();
    case 'spawn':
      return `spawn "${deed.definition}" ${deed.json ?? ''}`.trim();
    case 'once':
      return `once "${deed.name}"`;
  }
}

/** A recorded output, and the `seq` of the step that made it, where the record tells. */
export interface RecordedDeed {
  deed: Deed;
  cause?: number;
}

/** Looks up the deeds that are noted by the `seq` of their event. */
export async function readDeeds(journal: JournalReader, noted: readonly (Deed | number)[]): Promise<RecordedDeed[]> {
  const bodies = await journal.bodies(noted.filter((deed) => typeof deed === 'number'));
  return noted.map((deed) => {
    if (typeof deed !== 'number') return { deed };
    const { type, to, data, cause } = letterOf(bodies.get(deed) as string).event;
    const json = JSON.stringify(data);
    return { deed: to === undefined ? { kind: 'publish', type, json } : { kind: 'send', to, type, json }, cause };
  });
}
