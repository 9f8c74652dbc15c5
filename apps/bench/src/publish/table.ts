import { digits, quantity } from '../quantity.js';
import type { Verdict } from '../scenario.js';
import type { Entries, Run } from './record.js';

type Row = [label: string, median: string, spread: string, target: string, result: string];

const HEADINGS = ['scenario', 'figure', 'median', 'spread', 'target', 'result'];
const BEGIN = '<!-- Results: written by `npm run bench -- --publish`. -->';
const END = '<!-- End of results. -->';

function verdictRow({ label, unit, value, target, met }: Verdict): Row {
  if (!target) return [label, quantity(value, unit), '', '', ''];
  const bound = `${target.relation} ${quantity(target.bound, unit)}`;
  return [label, quantity(value, unit), '', bound, met ? 'met' : '**missed**'];
}

function rowsOf(run: Run | undefined): Row[] {
  if (!run) return [['', '', '', '', 'not measured']];
  return [
    [`_${run.title}_`, '', '', '', ''],
    ...run.figures.map(({ label, unit, median, min, max, rounds }): Row => {
      return [label, quantity(median, unit), `${digits(min)} to ${digits(max)} in ${rounds}`, '', ''];
    }),
    ...run.verdicts.map(verdictRow),
    ...run.notes.map((note): Row => [note, '', '', '', 'not measured']),
  ];
}

function table(entries: Entries): string {
  const rows = entries.flatMap(([name, run]) => rowsOf(run).map((row, index) => [index ? '' : `\`${name}\``, ...row]));
  const rule = HEADINGS.map((heading) => (heading === 'median' ? '--:' : '---'));
  return [HEADINGS, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Scenarios are published one by one, so they may not all be from one machine. */
function hardware(entries: Entries): string[] {
  const machines = [...new Set(entries.flatMap(([, run]) => run?.machine ?? []))];
  return machines.map((machine) => {
    const names = entries.filter(([, run]) => run?.machine === machine).map(([name]) => `\`${name}\``);
    return `Measured on ${machine}${machines.length > 1 ? `: ${names.join(', ')}` : ''}.`;
  });
}

/** The page, with all that lies between its two markers written anew. */
export function withResults(page: string, entries: Entries): string {
  const [begin, end] = [page.indexOf(BEGIN), page.indexOf(END)];
  if (begin < 0 || end < begin) throw new Error(`The page needs the line ${BEGIN} and, after it, the line ${END}`);
  return page.slice(0, begin) + [BEGIN, ...hardware(entries), table(entries), page.slice(end)].join('\n\n');
}
