import type { Machine } from './machine.js';
import type { Figure, Result, Unit, Verdict } from './scenario.js';

const DECIMALS: Record<Unit, number> = { 'deliveries/s': 0, ms: 1, µs: 0, MB: 0, ratio: 3 };

const digits = (value: number, unit: Unit): string =>
  value.toLocaleString('en-US', { maximumFractionDigits: DECIMALS[unit] });

const quantity = (value: number, unit: Unit): string => digits(value, unit) + (unit === 'ratio' ? '' : ` ${unit}`);

type Row = [label: string, value: string, remark: string];

function figureRow({ label, unit, median, min, max, samples }: Figure): Row {
  return [label, quantity(median, unit), `median of ${samples.length}, ${digits(min, unit)} to ${digits(max, unit)}`];
}

function verdictRow({ label, unit, value, target, met }: Verdict): Row {
  return [
    label,
    quantity(value, unit),
    `${met ? 'met' : 'MISSED'}: ${target.relation} ${quantity(target.bound, unit)}`,
  ];
}

export function formatResult(name: string, { title, figures, verdicts, notes }: Result): string {
  const rows = [...figures.map(figureRow), ...verdicts.map(verdictRow)];
  const labels = Math.max(...rows.map(([label]) => label.length));
  const values = Math.max(...rows.map(([, value]) => value.length));
  const lines = rows.map(([label, value, remark]) => `${label.padEnd(labels)}  ${value.padStart(values)}  ${remark}`);
  return [`${name}: ${title}`, ...lines, ...notes].join('\n  ');
}

export function formatMachine({ cpu, cores, system, node, beam }: Machine): string {
  const elixir = beam ? `Elixir ${beam.elixir} on OTP ${beam.otp}` : 'no Elixir';
  return `${cpu}, ${cores} ${cores === 1 ? 'core' : 'cores'}, ${system}, Node ${node}, ${elixir}`;
}
