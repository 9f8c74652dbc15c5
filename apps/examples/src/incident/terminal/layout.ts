import type { Screen, Style } from '../../program/screen.js';
import { wrap } from '../../program/text.js';

export const figure = (amount: number): string => amount.toLocaleString('en-US');

export const counted = (amount: number, one: string, many = `${one}s`): string =>
  `${figure(amount)} ${amount === 1 ? one : many}`;

/** Text that hangs beside a label of the program's own. `wrap` makes the text printable. */
export function item(screen: Screen, label: string, text: string, style?: Style): void {
  const [first, ...rest] = wrap(text, screen.width - label.length);
  screen.print(screen.paint(style, label) + first, ...rest.map((line) => ' '.repeat(label.length) + line));
}
