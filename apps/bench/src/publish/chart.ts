import { digits } from '../quantity.js';
import type { Bar, Panel } from './panels.js';

const WIDTH = 900;
const MARGIN = 16;
const ROW = 22;
const HEAD = 58;
const COLUMNS = { label: 116, plot: 420, plotEnd: 680, remark: 700 };

/** It paints its own background, since a page's theme need not be the system's. */
const STYLE = `
  svg { --paper: #ffffff; --ink: #1f2328; --quiet: #59636e; --rule: #d1d9e0; --good: #0b6bcb; --bad: #c2570c; }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --ink: #e6edf3; --quiet: #9aa4af; --rule: #30363d; --good: #58a6ff; --bad: #f0883e; }
  }
  text { font: 12px system-ui, sans-serif; fill: var(--ink); }
  .paper { fill: var(--paper); }
  .title { font-size: 14px; font-weight: 600; }
  .quiet { fill: var(--quiet); }
  .good { fill: var(--good); }
  .bad { fill: var(--bad); }
  line { stroke: var(--rule); }
  line.even { stroke: var(--ink); }
`;

const escaped = (words: string): string => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

const text = (x: number, y: number, words: string, attributes = ''): string =>
  `<text x="${x}" y="${y}"${attributes && ` ${attributes}`}>${escaped(words)}</text>`;

const heightOf = ({ bars }: Panel): number => HEAD + bars.length * ROW + MARGIN;

function draw({ title, decades: [least, most], bars }: Panel, top: number): string[] {
  const xOf = (power: number): number => {
    const share = (Math.min(Math.max(power, least), most) - least) / (most - least);
    return Math.round(COLUMNS.plot + share * (COLUMNS.plotEnd - COLUMNS.plot));
  };
  const first = top + HEAD;

  function tick(power: number): string[] {
    const x = xOf(power);
    const line = `<line x1="${x}" x2="${x}" y1="${first}" y2="${first + bars.length * ROW}"${power ? '' : ' class="even"'}/>`;
    // Long labels such as 0.0001 would touch their neighbours.
    if (most - least > 4 && power % 2 !== 0) return [line];
    return [line, text(x, first - 6, `${digits(10 ** power)}×`, 'class="quiet" text-anchor="middle"')];
  }

  function row({ scenario, label, factor, good, remark }: Bar, index: number): string[] {
    const y = first + index * ROW;
    const [from, to] = [xOf(0), xOf(Math.log10(factor))];
    const length = Math.max(2, Math.abs(to - from));
    const tone = `class="${good ? 'good' : 'bad'}"`;
    return [
      ...(bars[index - 1]?.scenario === scenario ? [] : [text(MARGIN, y + 15, scenario)]),
      text(COLUMNS.label, y + 15, label, 'class="quiet"'),
      `<rect x="${factor < 1 ? from - length : from}" y="${y + 5}" width="${length}" height="12" ${tone}/>`,
      text(COLUMNS.remark, y + 15, remark, good ? '' : tone),
    ];
  }

  const powers = Array.from({ length: most - least + 1 }, (_, index) => least + index);
  return [text(MARGIN, top + 28, title, 'class="title"'), ...powers.flatMap(tick), ...bars.flatMap(row)];
}

export function chartOf(panels: readonly Panel[]): string {
  const topOf = (index: number): number => panels.slice(0, index).reduce((sum, panel) => sum + heightOf(panel), 0);
  const height = Math.max(ROW, topOf(panels.length));
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    '<title>Troupe against its targets and against the BEAM, on logarithmic axes</title>',
    `<style>${STYLE}</style>`,
    `<rect class="paper" width="${WIDTH}" height="${height}" rx="6"/>`,
    ...panels.flatMap((panel, index) => draw(panel, topOf(index))),
    '</svg>\n',
  ].join('\n');
}
