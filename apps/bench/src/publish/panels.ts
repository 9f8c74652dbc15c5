import { digits, quantity } from '../quantity.js';
import type { Target } from '../scenario.js';
import type { Entries } from './record.js';

export interface Bar {
  scenario: string;
  label: string;
  /** Above 1 is better, whichever way the figure itself runs. */
  factor: number;
  good: boolean;
  remark: string;
}

export interface Panel {
  title: string;
  /** The powers of ten at the ends of the axis. A bar that passes one is cut there. */
  decades: [least: number, most: number];
  bars: Bar[];
}

const SIGNS: Record<Target['relation'], string> = { 'at least': '≥', 'at most': '≤', under: '<' };

/** A difference of two latencies can be 0 or less, which is as far within an upper bound as can be. */
const margin = (value: number, { relation, bound }: Target): number =>
  relation === 'at least' ? value / bound : bound / Math.max(value, 0);

function againstTargets(entries: Entries): Panel {
  const bars = entries.flatMap(([scenario, run]) =>
    (run?.verdicts ?? []).flatMap(({ label, unit, value, target, met = false }): Bar[] => {
      if (!target) return [];
      const wanted = `${SIGNS[target.relation]} ${digits(target.bound)}`;
      const remark = `${quantity(value, unit)}, ${met ? 'met' : 'missed'} (${wanted})`;
      return [{ scenario, label, factor: margin(value, target), good: met, remark }];
    }),
  );
  return { title: 'Against each target: right of the line is better than the target', decades: [-1, 1], bars };
}

function againstBeam(entries: Entries): Panel {
  const bars = entries.flatMap(([scenario, run]) =>
    (run?.verdicts ?? [])
      .filter(({ peer }) => peer === 'BEAM')
      .map(({ value }): Bar => {
        const remark = value >= 1 ? `${digits(value)} times as fast` : `${digits(1 / value)} times slower`;
        return { scenario, label: run?.title ?? '', factor: value, good: value >= 1, remark };
      }),
  );
  const least = Math.min(-1, ...bars.map(({ factor }) => Math.floor(Math.log10(factor))));
  return { title: 'Troupe with a synced journal, over the BEAM with none', decades: [least, 1], bars };
}

export const panelsOf = (entries: Entries): Panel[] =>
  [againstTargets(entries), againstBeam(entries)].filter(({ bars }) => bars.length > 0);
