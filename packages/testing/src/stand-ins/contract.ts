// What the test's thread offers to a host.
import type { Self, TroupeEvent } from '@troupe/core';
import type { Reference } from '../remote/codec.js';
import type { LineEnd } from '../remote/line.js';

/** The real `self`, which has every member, and the values that must outlast its thread. */
export type SelfParts = [self: Self, lasting: Pick<Self, 'name' | 'input' | 'signal'>];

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

export const partsOf = (self: Self): SelfParts => [self, { name: self.name, input: self.input, signal: self.signal }];

export const selfFrom = ([self, lasting]: SelfParts): Self => Object.setPrototypeOf(lasting, self);
