// What passes between the test's thread and a host, in either direction.
import type { ErrorData } from '@troupe/core';

export type Fields = [key: string, value: Wire][];

/** A value on its way. Data is copied, and whatever has behaviour stays where it is and is known by its `id`. */
export type Wire =
  | { kind: 'clone'; value: unknown }
  | { kind: 'buffer'; bytes: Uint8Array }
  | { kind: 'url'; href: string }
  | { kind: 'symbol'; name: string; registered: boolean }
  | { kind: 'record'; fields: Fields }
  | { kind: 'array' | 'map' | 'set'; items: Wire[] }
  | { kind: 'error'; error: ErrorData; fields: Fields }
  | { kind: 'object' | 'list' | 'function' | 'promise'; id: number }
  | { kind: 'signal'; id: number; reason: Wire | undefined }
  /** It is the receiver's own, coming back. */
  | { kind: 'yours'; id: number };

/** What one side can have the other do to an object. */
export type Operation = 'get' | 'set' | 'has' | 'deleteProperty' | 'ownKeys' | 'apply' | 'isEnumerable';

export type Outcome = { threw: boolean; value: Wire };

export type Message =
  | { kind: 'request'; call: number; operation: Operation; args: Wire[] }
  | { kind: 'response'; call: number; outcome: Outcome }
  /** A promise has settled, or a signal has aborted. */
  | { kind: 'settled'; id: number; outcome: Outcome }
  /** The port says so too, but not to a thread that is blocked. */
  | { kind: 'closed' };
