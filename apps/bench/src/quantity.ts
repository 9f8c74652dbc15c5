import type { Unit } from './scenario.js';

/** Whole numbers from 100 up, and three significant digits below, so that a small ratio does not read as 0. */
export const digits = (value: number): string =>
  value.toLocaleString(
    'en-US',
    Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );

export const quantity = (value: number, unit: Unit): string =>
  digits(value) + (unit === 'ratio' ? '' : unit === '%' ? '%' : ` ${unit}`);
