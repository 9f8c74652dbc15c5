import type { Screen, Style } from '../../program/screen.js';
import { wrap } from '../../program/text.js';

const GUTTER = 24;
const MAX_LINES = 5;

const COLOURS: Record<string, Style> = {
  coordinator: 'magenta',
  timekeeper: 'yellow',
  depth: 'cyan',
  grader: 'green',
  supervisor: 'red',
  student: 'bold',
};

export interface Row {
  seconds: number;
  who: string;
  thread: number | null | undefined;
  text: string;
  style?: Style;
}

export function printHeadings(screen: Screen): void {
  screen.print('', screen.paint('dim', `${'time'.padStart(7)}  who    thread  what`));
}

export function printRow(screen: Screen, { seconds, who, thread, text, style }: Row): void {
  const lines = wrap(text, screen.width - GUTTER);
  const shown =
    lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES - 1), '… (shortened here, rated in full)'] : lines;
  const time = screen.paint('dim', `${seconds.toFixed(2)}s`.padStart(7));
  const gutter = `${time}  ${screen.paint(COLOURS[who], who.padEnd(11))}${screen.paint('dim', String(thread ?? '').padStart(2))}  `;
  screen.print(...shown.map((line, index) => (index === 0 ? gutter : ' '.repeat(GUTTER)) + screen.paint(style, line)));
}
