import fc from 'fast-check';
import { TroupeError } from '../src/index.js';

/** Runs a property from a fixed seed, so that a failure comes back on every run. */
export function check<Values>(property: fc.IProperty<Values>): void {
  fc.assert(property, { seed: 1962, numRuns: 400 });
}

/** The `TroupeError` that `act` throws. */
export function refusal(act: () => unknown): TroupeError {
  try {
    act();
  } catch (error) {
    if (error instanceof TroupeError) return error;
    throw error;
  }
  throw new Error('Nothing was refused.');
}

export const between = (min: number, max: number) => fc.integer({ min, max });

export const range = (length: number) => Array.from({ length }, (_, index) => index);
