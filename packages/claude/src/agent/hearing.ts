import {
  backstageOf,
  type ErrorData,
  type Letter,
  matchesAny,
  quote,
  RUNTIME,
  type Self,
  type Trail,
  type TroupeEvent,
  toErrorData,
} from '@troupe/core';
import { type Key, tell } from '../commands.js';
import { BOARD_MAIL, type Traits, traitsOf } from '../define/spec.js';

const MAX_KEY_CHARS = 1000;
/** How the key of a caller's conversation begins. */
const CALLERS_KEY = /^troupe\.\w+\//;

type Sorted = { key: Key; interrupt: boolean } | { error: ErrorData };

function ownKeyOf({ conversation }: Traits, event: TroupeEvent): Key {
  if (conversation === undefined) return '';
  const key = conversation === 'none' ? undefined : conversation(event);
  if (key === undefined || key === null) return event.seq;
  if (typeof key === 'number' || (typeof key === 'string' && key.length <= MAX_KEY_CHARS)) return String(key);
  throw new Error(`A conversation's key is a number or up to ${MAX_KEY_CHARS} characters, not ${quote(key)}.`);
}

/** The agent's own keys divide a caller's conversation further, and never lead out of it. */
function keyOf(traits: Traits, event: TroupeEvent, caller: Trail['caller']): Key {
  const own = ownKeyOf(traits, event);
  if (caller?.conversation === undefined) {
    if (typeof own === 'number' || !CALLERS_KEY.test(own)) return own;
    throw new Error(`The key ${quote(own)} begins as those of callers' conversations do. Choose another.`);
  }
  // A function that finds no key in the caller's own message does not take from it the conversation that it named.
  if (typeof own === 'number' && (traits.conversation === 'none' || event.source !== caller.name)) return own;
  const parts = [caller.name, caller.conversation, ...(typeof own === 'string' && own !== '' ? [own] : [])];
  return [`troupe.${caller.from}`, ...parts.map((part) => part.replace(/[%/]/g, encodeURIComponent))].join('/');
}

/** Which conversation an event belongs to, or nothing if the model is not to see it. */
export function sort(self: Self, event: TroupeEvent): Sorted | undefined {
  const traits = traitsOf(backstageOf(self).definition) as Traits;
  const { type, data, source, to, replyTo } = event;
  // The news of its own turn would start the next.
  if (source === RUNTIME && type === 'troupe.turn.ended' && data.agent === self.name) return undefined;
  try {
    const wanted =
      replyTo !== undefined || (to !== undefined && BOARD_MAIL.includes(type)) || !traits.when || traits.when(event);
    if (wanted instanceof Promise) throw new Error('`when` must answer at once, not with a promise.');
    if (!wanted) return undefined;
    const interrupt = (type === 'message' && data?.interrupt === true) || matchesAny(traits.interruptOn, type);
    return { key: keyOf(traits, event, backstageOf(self).origin?.trail?.caller), interrupt };
  } catch (error) {
    // A crash would cut off the turns of all its other conversations.
    return { error: toErrorData(error) };
  }
}

export function hear(self: Self, letter: Letter, sorted: Sorted): void {
  if ('error' in sorted) tell(self, 'claude.refuse', { letter, ...sorted });
  else tell(self, 'claude.hear', { letter, ...sorted });
}
