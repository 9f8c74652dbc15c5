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

/** `request` gives nothing once the other thread has gone. */
export function proxyOf(callable: boolean, request: (operation: Operation, args: unknown[]) => Untyped): object {
  const remote = (operation: Operation, ...args: unknown[]) => request(operation, [proxy, ...args]);
  const proxy: object = new Proxy(callable ? () => {} : {}, {
    get: (_, key) => remote('get', key),
    set: (_, key, value) => remote('set', key, value) ?? true,
    has: (_, key) => remote('has', key),
    deleteProperty: (_, key) => remote('deleteProperty', key) ?? true,
    ownKeys: () => remote('ownKeys') ?? [],
    apply: (_, receiver, args) => remote('apply', receiver, args),
    getOwnPropertyDescriptor(_, key) {
      const enumerable = remote('isEnumerable', key);
      return enumerable === undefined ? undefined : { enumerable, configurable: true, get: () => remote('get', key) };
    },
  });
  return proxy;
}
