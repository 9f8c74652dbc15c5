import { escapeLine } from './escape.js';

/** Lines whose cells stand in columns. */
export function table(rows: readonly (readonly string[])[]): string[] {
  // Escaping changes a cell's length, so it comes before the measuring.
  const escaped = rows.map((row) => row.map(escapeLine));
  const widths: number[] = [];
  for (const row of escaped) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return escaped.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
}

const MAX_CELL = 200;

/** Keeps one long text, such as an error that quotes a whole document, from burying the other rows. */
export function shorten(text: string): string {
  const characters = [...text];
  return characters.length > MAX_CELL ? `${characters.slice(0, MAX_CELL - 1).join('')}…` : text;
}
