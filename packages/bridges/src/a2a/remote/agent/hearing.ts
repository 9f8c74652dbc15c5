import { backstageOf, type Letter, quote, type Self, type TroupeEvent, toErrorData } from '@troupe/core';
import { tell } from '../commands.js';
import { ASSIGNMENT, READY, type Traits, traitsOf } from '../spec.js';

const MAX_KEY_CHARS = 1000;

function isWanted({ when }: Traits, event: TroupeEvent): boolean {
  const wanted = event.replyTo !== undefined || event.type === ASSIGNMENT || !when || when(event);
  if (wanted instanceof Promise) throw new Error('`when` must answer at once, not with a promise.');
  return Boolean(wanted);
}

function keyOf({ conversation }: Traits, event: TroupeEvent): string | undefined {
  if (conversation === 'none' || event.type === ASSIGNMENT || event.type === READY) return undefined;
  const key = conversation ? conversation(event) : '';
  if (key === undefined || key === null) return undefined;
  if (typeof key === 'number' || (typeof key === 'string' && key.length <= MAX_KEY_CHARS)) return String(key);
  throw new Error(`A conversation's key is a number or up to ${MAX_KEY_CHARS} characters, not ${quote(key)}.`);
}

/** Hands an event to the hub, unless the remote is not to see it. */
export function hear(self: Self, event: TroupeEvent): void {
  const backstage = backstageOf(self);
  const traits = traitsOf(backstage.definition) as Traits;
  const origin = backstage.origin as Letter;
  // The letter may become a dead letter or be handed over, so it keeps the team's name for the event.
  const letter = backstage.definition.names ? origin : { ...origin, event };
  try {
    if (isWanted(traits, event)) tell(backstage, 'remote.hear', { letter, key: keyOf(traits, event) });
  } catch (error) {
    // A crash would cut off its other jobs.
    tell(backstage, 'remote.refuse', { letter, error: toErrorData(error) });
  }
}
