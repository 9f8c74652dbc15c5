// An object of one thread as the other sees it.
import type { Untyped } from '@troupe/core';
import type { Operation } from './protocol.js';

/** Run where the object lives. */
export const OPERATIONS: Record<Operation, (target: Untyped, ...args: Untyped[]) => unknown> = {
  get: Reflect.get,
  set: Reflect.set,
  has: Reflect.has,
  deleteProperty: Reflect.deleteProperty,
  ownKeys: Reflect.ownKeys,
  apply: Reflect.apply,
  isEnumerable: (target, key) => Object.getOwnPropertyDescriptor(target, key)?.enumerable,
};

const SHELLS = { object: () => ({}), list: () => [], function: () => () => {} };

/** What a member of an object becomes once its thread has gone: `self.log.info(…)` then does nothing. */
const inert: Untyped = new Proxy(() => {}, { get: (_, key) => inertMember(key) });

/** It must not pass for a promise or an iterable. */
const inertMember = (key: PropertyKey) =>
  typeof key === 'symbol' || key === 'then' || key in Object.prototype ? Reflect.get({}, key) : inert;

export interface Remote {
  gone(): boolean;
  request(operation: Operation, args: unknown[]): Untyped;
}

export function proxyOf(kind: keyof typeof SHELLS, other: Remote): object {
  const remote = (operation: Operation, ...args: unknown[]) => other.request(operation, [proxy, ...args]);
  const isLength = (key: PropertyKey) => kind === 'list' && key === 'length';
  const proxy: object = new Proxy(SHELLS[kind](), {
    get(shell, key) {
      // A list's methods run on this side, so that the items they pass on are the list's own and not copies.
      if (kind === 'list' && key in shell && !isLength(key)) return Reflect.get(shell, key);
      const value = remote('get', key);
      return other.gone() && kind !== 'list' ? inertMember(key) : value;
    },
    set: (_, key, value) => remote('set', key, value) ?? true,
    has: (_, key) => remote('has', key),
    deleteProperty: (_, key) => remote('deleteProperty', key) ?? true,
    ownKeys: (shell) => remote('ownKeys') ?? Reflect.ownKeys(shell),
    apply: (_, receiver, args) => remote('apply', receiver, args),
    getOwnPropertyDescriptor(_, key) {
      if (isLength(key)) return { value: remote('get', key), writable: true };
      const enumerable = remote('isEnumerable', key);
      return enumerable === undefined ? undefined : { enumerable, configurable: true, get: () => remote('get', key) };
    },
  });
  return proxy;
}
