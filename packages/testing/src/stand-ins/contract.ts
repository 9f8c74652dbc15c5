// What the test's thread offers to a host.
import type { Self, TroupeEvent } from '@troupe/core';
import type { Reference } from '../remote/codec.js';
import type { LineEnd } from '../remote/line.js';

/** The real `self`, and those of its members that must outlast its thread. */
export type SelfParts = [self: Self, members: [name: string, member: unknown][]];

export interface StandIns {
  stub?: [pattern: string, handle: (event: TroupeEvent, self: SelfParts) => Promise<void>][];
  tools: [name: string, run: (input: unknown, context: object, self: SelfParts) => Promise<unknown>][];
  resources?: object;
}

export type LookUp = (agent: string, definition: string) => StandIns;

export interface Connection {
  end: LineEnd;
  /** Stands for a `LookUp`. */
  lookUp: Reference;
}

const MEMBERS = [
  'name',
  'input',
  'signal',
  'publish',
  'send',
  'reply',
  'ask',
  'spawn',
  'once',
  'after',
  'every',
  'cancel',
] as const;

export const partsOf = (self: Self): SelfParts => [self, MEMBERS.map((name) => [name, self[name]])];

export const selfFrom = ([self, members]: SelfParts): Self => Object.setPrototypeOf(Object.fromEntries(members), self);
