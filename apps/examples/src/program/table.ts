import type { Screen, Style } from './screen.js';
import { printable, wrap } from './text.js';

const LABEL_WIDTH = 14;

export function printHeading(screen: Screen, text: string): void {
  screen.print('');
  screen.note(text, 'bold');
}

/** A label, and beside it text that wraps. Both are made printable. */
export function printRow(screen: Screen, label: string, text: string, style?: Style): void {
  const shown = printable(label).slice(0, LABEL_WIDTH - 1);
  const lines = wrap(text, screen.width - LABEL_WIDTH - 2).map((line, at) => {
    return `  ${screen.paint('cyan', (at === 0 ? shown : '').padEnd(LABEL_WIDTH))}${screen.paint(style, line)}`;
  });
  screen.print(...lines);
}
