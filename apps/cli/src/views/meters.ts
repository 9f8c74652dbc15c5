import type { Meter, Quota } from 'troupe';
import { dim, type Line, paragraphs, toned } from '../terminal/line.js';
import { headed } from '../terminal/table.js';
import { grouped, joined, percent } from './words.js';

const UNITS = ['presentMs', 'tasks', 'messages', 'tokens'] as const;

type Unit = (typeof UNITS)[number];

/** Time is rented by the hour, so this never rounds up to days. */
function hours(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const parts = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => `${part}`.padStart(2, '0'));
  return [grouped(Math.floor(seconds / 3600)), ...parts].join(':');
}

const figure = (unit: Unit, amount: number) => (unit === 'presentMs' ? hours(amount) : grouped(amount));
const amountOf = (unit: Unit, amount: number) => `${figure(unit, amount)} ${unit === 'presentMs' ? 'present' : unit}`;
const limitsIn = (quota: Quota) =>
  UNITS.flatMap((unit) => (quota[unit] === undefined ? [] : { unit, most: quota[unit] }));

export const quotaText = (quota: Quota): string =>
  `${joined(limitsIn(quota).map(({ unit, most }) => amountOf(unit, most)))} ${quota.per ? `each ${quota.per}` : 'in all'}`;

/** The flags that double what has been reached. A quota is replaced whole, so they repeat the limits that stay. */
export function raisedQuota({ quota }: Meter): string[] {
  if (!quota) return [];
  const flags = limitsIn(quota).flatMap(({ unit, most }) => {
    const amount = quota.used[unit] >= most ? 2 * quota.used[unit] || 1 : most;
    return unit === 'presentMs'
      ? ['--present', `${Math.ceil(amount / 60_000)}m`]
      : [`--${unit}`, `${Math.ceil(amount)}`];
  });
  return quota.per ? [...flags, '--per', quota.per] : flags;
}

function quotaRows({ name, quota }: Meter) {
  if (!quota) return [];
  const period = quota.per && (quota.per === 'day' ? 'today' : `this ${quota.per}`);
  return limitsIn(quota).map(({ unit, most }) => {
    const share = most === 0 ? 1 : quota.used[unit] / most;
    const tone = share >= 1 ? 'red' : share >= 0.8 ? 'yellow' : undefined;
    return [
      name,
      toned(tone, percent(share)),
      joined([figure(unit, quota.used[unit]), 'of', amountOf(unit, most), period], ' '),
    ];
  });
}

export function metersView(
  meters: readonly Meter[],
  { since, until }: { since?: string; until?: string },
  width: number,
): Line[] {
  if (meters.length === 0) return [];
  const rows = meters.map((meter) => [
    meter.name,
    meter.kind,
    ...UNITS.map((unit) => figure(unit, meter[unit])),
    meter.from,
  ]);
  const quotas = meters.flatMap(quotaRows);
  const days =
    since || until
      ? [dim(joined(['Guests and callers', since && `since ${since}`, until && `until ${until}`, '(UTC)'], ' '))]
      : [];
  return paragraphs(
    [...days, ...headed(['NAME', 'KIND', 'PRESENT', 'TASKS', 'MESSAGES', 'TOKENS', 'FROM'], rows, width)],
    quotas.length > 0 ? headed(['QUOTA', 'USED', 'SPENT'], quotas, width) : [],
  );
}
