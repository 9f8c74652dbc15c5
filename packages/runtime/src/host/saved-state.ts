import { exceedsBytes, messageOf, type Origin, TroupeError } from '@troupe/core';
import { DevalueError, parse, stringify } from 'devalue';
import type { AnyEventObject } from 'xstate';

/** An event that a statechart is waiting to deliver. Actors are named by their path of ids from the root. */
export interface Delayed {
  source: string[];
  target: string[];
  event: AnyEventObject;
  replyTo?: string;
}

/** The current setting of a timer. A tick with another token was made by a setting that is gone. */
export interface TimerEntry {
  token: number;
  repeats?: true;
  delayed?: Delayed;
}

export interface InvokeEntry {
  token: string;
  origin?: Origin;
}

/** What a checkpoint holds. */
export interface SavedState {
  /** A handler agent's state, or the persisted snapshot of any other logic. */
  state: unknown;
  /** The definition's version, if that is not 1. */
  version?: number;
  /** Present if the state is a snapshot. */
  logic?: true;
  /** The last token given to a timer, an invoke or a spawned actor. */
  tokens?: number;
  timers?: Map<string, TimerEntry>;
  /** The ids of the `after`s that have rung while their state is still active. */
  rung?: Set<string>;
  /** By the JSON of the actor's path. */
  invokes?: Map<string, InvokeEntry>;
}

const KEPT_TAGS = new Set(['Array', 'Map', 'Set', 'Date']);

// devalue can write more kinds of object than Troupe promises to keep. As 'Object', they are refused with their path.
const options = {
  operations: {
    tagOf(value: object): string {
      const tag = Object.prototype.toString.call(value).slice(8, -1);
      return KEPT_TAGS.has(tag) ? tag : 'Object';
    },
  },
};

function describe(value: unknown): string {
  if (typeof value !== 'object' || value === null) return `a ${typeof value}`;
  const name = value.constructor?.name;
  return name && name !== 'Object' ? `an instance of ${name}` : 'an object with a symbol or "__proto__" as a key';
}

function faultOf(error: unknown): string {
  return error instanceof DevalueError ? `${error.path.slice(1)} is ${describe(error.value)}` : messageOf(error);
}

export function encodeState(saved: SavedState, agent: string, maxBytes: number): string {
  let text: string;
  try {
    text = stringify(saved, undefined, options);
  } catch (error) {
    const advice = 'State holds JSON, Map, Set, Date and BigInt; keep anything else in `resources`.';
    const message = `The state of "${agent}" cannot be stored: ${faultOf(error)}. ${advice}`;
    throw new TroupeError('INVALID_STATE', message, { cause: error });
  }
  if (!exceedsBytes(text, maxBytes)) return text;
  const advice = 'Keep less in it, or raise the limit.';
  const message = `The state of "${agent}" is larger than limits.stateBytes (${maxBytes} bytes). ${advice}`;
  throw new TroupeError('LIMIT_EXCEEDED', message);
}

export function decodeState(text: string): SavedState {
  return parse(text);
}

/** The result of a `once`, or what a callback has sent, may hold what state may. */
export function encodeResult(result: unknown, name: string, maxBytes: number): string {
  let fault = `it is larger than limits.eventBytes (${maxBytes} bytes)`;
  try {
    const text = stringify({ result }, undefined, options);
    if (!exceedsBytes(text, maxBytes)) return text;
  } catch (error) {
    fault = faultOf(error);
  }
  const advice = 'Return only the plain data that the step needs.';
  throw new TroupeError(
    'INVALID_STATE',
    `once("${name}") has finished, but its result cannot be stored: ${fault}. ${advice}`,
  );
}

export function decodeResult(text: string): unknown {
  return parse(text).result;
}
