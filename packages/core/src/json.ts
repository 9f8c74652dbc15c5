import { TroupeError } from './errors.js';
import type { Limits } from './limits.js';
import { formatPath } from './names.js';

type DataLimits = Pick<Limits, 'eventBytes' | 'nesting'>;

/** Walks a value once, and stops at the first thing that JSON would change or that passes a limit. */
class Inspection {
  readonly #limits: DataLimits;
  readonly #subject: string;
  readonly #root: string;
  readonly #path: PropertyKey[] = [];
  readonly #ancestors: object[] = [];
  /** A lower bound of the size, so that shared references cannot blow up before the text exists. */
  #size = 0;

  constructor(limits: DataLimits, subject: string, root: string) {
    this.#limits = limits;
    this.#subject = subject;
    this.#root = root;
  }

  visit(value: unknown): void {
    this.#size += typeof value === 'string' ? value.length + 2 : 1;
    if (this.#size > this.#limits.eventBytes) throw this.tooLarge();
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return;
    if (typeof value === 'number') {
      if (!Number.isFinite(value)) throw this.#notJson(String(value));
      return;
    }
    if (typeof value !== 'object') throw this.#notJson(value === undefined ? 'undefined' : `a ${typeof value}`);
    if (this.#ancestors.includes(value)) throw this.#notJson('a reference to an object that contains it');
    if (this.#ancestors.push(value) > this.#limits.nesting) throw this.#tooDeep();
    if (Array.isArray(value)) for (let index = 0; index < value.length; index++) this.#child(index, value[index]);
    else this.#fields(value);
    this.#ancestors.pop();
  }

  #fields(value: object): void {
    const prototype = Object.getPrototypeOf(value);
    // A plain object from another realm, such as a test runner's sandbox, has another `Object.prototype`.
    if (prototype !== null && Object.getPrototypeOf(prototype) !== null) {
      throw this.#notJson(`an instance of ${value.constructor?.name || 'a class'}`);
    }
    for (const key of Object.keys(value)) {
      const field = (value as Record<string, unknown>)[key];
      if (field === undefined) continue;
      this.#size += key.length + 3;
      this.#child(key, field);
    }
  }

  #child(key: PropertyKey, value: unknown): void {
    this.#path.push(key);
    this.visit(value);
    this.#path.pop();
  }

  #notJson(what: string): TroupeError {
    const rule = 'Use only plain objects, arrays, strings, finite numbers, booleans and null.';
    const where = formatPath(this.#root, this.#path);
    return new TroupeError('INVALID_EVENT', `${this.#subject} is not JSON: ${where} is ${what}. ${rule}`);
  }

  #tooDeep(): TroupeError {
    const where = formatPath(this.#root, this.#path.slice(0, 5));
    const limit = `limits.nesting (${this.#limits.nesting} levels)`;
    return new TroupeError('LIMIT_EXCEEDED', `${this.#subject} nests deeper than ${limit} under ${where}.`);
  }

  tooLarge(): TroupeError {
    const limit = `limits.eventBytes (${this.#limits.eventBytes} bytes)`;
    const advice = 'Store the content elsewhere and pass a reference, or raise the limit.';
    return new TroupeError('LIMIT_EXCEEDED', `${this.#subject} is larger than ${limit}. ${advice}`);
  }
}

/**
 * The JSON text of `value`, which must come back from it unchanged. Omitted data is `{}`, and a field that is
 * `undefined` counts as absent. `subject` and `root` name the value in errors.
 */
export function toJson(value: unknown, limits: DataLimits, subject: string, root = 'data'): string {
  if (value === undefined) return '{}';
  const inspection = new Inspection(limits, subject, root);
  inspection.visit(value);
  const json = JSON.stringify(value);
  if (exceedsBytes(json, limits.eventBytes)) throw inspection.tooLarge();
  return json;
}

/** A UTF-16 unit takes at most three bytes of UTF-8, so most texts need no counting. */
export function exceedsBytes(text: string, bytes: number): boolean {
  return text.length * 3 > bytes && Buffer.byteLength(text) > bytes;
}

/** For what has just come from `JSON.parse`, which has no cycle and nothing frozen. */
export function freezeParsed<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) for (const item of value) freezeParsed(item);
  else for (const key in value) freezeParsed(value[key]);
  return Object.freeze(value);
}

export function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null && !Object.isFrozen(value)) {
    Object.freeze(value);
    for (const field of Object.values(value)) deepFreeze(field);
  }
  return value;
}
