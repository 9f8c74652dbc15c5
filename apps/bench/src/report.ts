import type { Machine } from './machine.js';
import { digits, quantity } from './quantity.js';
import type { Figure, Result, Verdict } from './scenario.js';

type Row = [label: string, value: string, remark: string];

function figureRow({ label, unit, median, min, max, samples }: Figure): Row {
  return [label, quantity(median, unit), `median of ${samples.length}, ${digits(min)} to ${digits(max)}`];
}

function verdictRow({ label, unit, value, target, met }: Verdict): Row {
  return [
    label,
    quantity(value, unit),
    target ? `${met ? 'met' : 'MISSED'}: ${target.relation} ${quantity(target.bound, unit)}` : '',
  ];
}

export function formatResult(name: string, { title, figures, verdicts, notes }: Result): string {
  const rows = [...figures.map(figureRow), ...verdicts.map(verdictRow)];
  const labels = Math.max(...rows.map(([label]) => label.length));
  const values = Math.max(...rows.map(([, value]) => value.length));
  const lines = rows.map(([label, value, remark]) =>
    `${label.padEnd(labels)}  ${value.padStart(values)}  ${remark}`.trimEnd(),
  );
  return [`${name}: ${title}`, ...lines, ...notes].join('\n  ');
}

export function formatMachine({ cpu, cores, system, node, beam, langGraph }: Machine): string {
  const elixir = beam ? `Elixir ${beam.elixir} on OTP ${beam.otp}` : 'no Elixir';
  const graph = langGraph ? `LangGraph ${langGraph}` : 'no LangGraph';
  return `${cpu}, ${cores} ${cores === 1 ? 'core' : 'cores'}, ${system}, Node ${node}, ${elixir}, ${graph}`;
}
