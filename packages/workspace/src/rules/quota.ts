import { type Quota, renewalOf, tallies, type Used } from '@troupe/core';

export const UNUSED: Used = { presentMs: 0, tasks: 0, messages: 0, tokens: 0 };

export const { plus, spentIn, charged } = tallies(UNUSED);

const UNITS = Object.keys(UNUSED) as (keyof Used)[];

export function reached(quota: Quota, used: Used): keyof Used | undefined {
  return UNITS.find((unit) => used[unit] >= (quota[unit] ?? Number.POSITIVE_INFINITY));
}

/** Why someone may not go on, and what ends that. */
export function exhaustion(name: string, quota: Quota, unit: keyof Used, now: number): string {
  const renewal = renewalOf(quota, now);
  const amount = `${quota[unit]} ${unit === 'presentMs' ? 'ms present' : unit}`;
  const end = renewal ? `It renews at ${new Date(renewal).toISOString()}.` : "Only the team's host can raise it.";
  return `"${name}" has reached its quota of ${amount}${quota.per ? ` each ${quota.per}` : ''}. ${end}`;
}
