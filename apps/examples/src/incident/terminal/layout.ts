import type { Screen, Style } from '../../book-report/terminal/screen.js';
import { wrap } from '../../book-report/terminal/text.js';

export const figure = (amount: number): string => amount.toLocaleString('en-US');

export const counted = (amount: number, one: string, many = `${one}s`): string =>
  `${figure(amount)} ${amount === 1 ? one : many}`;

export function heading(screen: Screen, text: string): void {
  screen.print('');
  screen.note(text, 'bold');
}

/** Text that hangs beside a label of the program's own. `wrap` makes the text printable. */
export function item(screen: Screen, label: string, text: string, style?: Style): void {
  const [first, ...rest] = wrap(text, screen.width - label.length);
  screen.print(screen.paint(style, label) + first, ...rest.map((line) => ' '.repeat(label.length) + line));
}
