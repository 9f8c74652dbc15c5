// Decides, for each part of a value, whether it is copied or referred to.
import { types } from 'node:util';
import { fromErrorData, toErrorData, type Untyped } from '@troupe/core';
import type { Fields, Wire } from './protocol.js';

export type Reference = Extract<Wire, { id: number }>;

export interface References {
  /** Whether it has crossed as a reference before, in either direction. */
  knows(value: object): boolean;
  refer(value: object): Reference;
  resolve(reference: Reference): unknown;
}

/** By name, since a test runner may give the test a realm of its own. */
const classOf = (value: object): string | undefined => Object.getPrototypeOf(value)?.constructor?.name;

const isRecord = (value: object): boolean =>
  (classOf(value) ?? 'Object') === 'Object' &&
  Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null &&
  Reflect.ownKeys(value).every((key) => {
    const { get, value: field } = Object.getOwnPropertyDescriptor(value, key) as PropertyDescriptor;
    return !get && typeof field !== 'function';
  });

function encodeSymbol(symbol: symbol): Wire {
  const key = Symbol.keyFor(symbol);
  return { kind: 'symbol', name: key ?? symbol.description ?? '', registered: key !== undefined };
}

/**
 * A `held` value is a property of an object that stays where it is. A change to a copy of it would be lost in silence,
 * so it stays too.
 */
export function encode(value: unknown, references: References, held = false, above: readonly object[] = []): Wire {
  if (typeof value === 'symbol') return encodeSymbol(value);
  if (typeof value === 'function') return references.refer(value);
  if (typeof value !== 'object' || value === null) return { kind: 'clone', value };
  if (references.knows(value) || types.isProxy(value) || above.includes(value)) return references.refer(value);
  if (Buffer.isBuffer(value)) return { kind: 'buffer', bytes: new Uint8Array(value) };
  if (types.isDate(value) || types.isRegExp(value) || types.isAnyArrayBuffer(value) || ArrayBuffer.isView(value)) {
    return { kind: 'clone', value };
  }
  if (value instanceof URL) return { kind: 'url', href: value.href };
  if (held) return references.refer(value);
  const path = [...above, value];
  const inner = (part: unknown) => encode(part, references, false, path);
  const fields = (): Fields => Object.entries(value).map(([key, field]) => [key, inner(field)]);
  if (Array.isArray(value)) return { kind: 'array', items: Array.from(value, inner) };
  if (types.isNativeError(value) || value instanceof Error) {
    return { kind: 'error', error: toErrorData(value), fields: fields() };
  }
  if (types.isMap(value) && classOf(value) === 'Map') return { kind: 'map', items: Array.from(value, inner) };
  if (types.isSet(value) && classOf(value) === 'Set') return { kind: 'set', items: Array.from(value, inner) };
  return isRecord(value) ? { kind: 'record', fields: fields() } : references.refer(value);
}

export function decode(wire: Wire, references: References): Untyped {
  const inner = (part: Wire) => decode(part, references);
  const record = (fields: Fields) => Object.fromEntries(fields.map(([key, field]) => [key, inner(field)]));
  switch (wire.kind) {
    case 'clone':
      return wire.value;
    case 'buffer':
      return Buffer.from(wire.bytes);
    case 'url':
      return new URL(wire.href);
    case 'symbol':
      if (wire.registered) return Symbol.for(wire.name);
      return (wire.name.startsWith('Symbol.') && Reflect.get(Symbol, wire.name.slice(7))) || Symbol(wire.name);
    case 'array':
      return wire.items.map(inner);
    case 'record':
      return record(wire.fields);
    case 'map':
      return new Map(wire.items.map(inner));
    case 'set':
      return new Set(wire.items.map(inner));
    case 'error':
      return Object.assign(fromErrorData(wire.error), record(wire.fields));
    case 'object':
    case 'list':
    case 'function':
    case 'promise':
    case 'signal':
    case 'yours':
      return references.resolve(wire);
    default:
      return wire satisfies never;
  }
}
