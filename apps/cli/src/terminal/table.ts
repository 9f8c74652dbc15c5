import stringWidth from 'fast-string-width';
import { escapeLine } from './escape.js';
import { clip, cut, dim, type Line, type Span, textOf, toned, toneOf, wrap } from './line.js';

const GAP = 2;
const NARROWEST = 12;

/**
 * Lines whose cells stand in columns. To fit `width`, the widest columns are cut first. `least` keeps the columns of
 * tables that are printed one after another in line.
 */
export function table(rows: readonly (readonly Span[])[], width: number, least: readonly number[] = []): Line[] {
  // Escaping changes a cell's length, so it comes before the measuring.
  const texts = rows.map((row) => row.map((cell) => cut(escapeLine(textOf(cell)), width)));
  const widths = [...least];
  for (const row of texts) {
    for (const [column, text] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, stringWidth(text));
  }
  for (let over = widths.reduce((sum, each) => sum + each + GAP, -GAP) - width; over > 0; over--) {
    const last = widths.length - 1;
    const widest = Math.max(...widths);
    if (widest <= NARROWEST) break;
    const column = (widths[last] as number) > 2 * NARROWEST ? last : widths.lastIndexOf(widest);
    widths[column] = (widths[column] as number) - 1;
  }
  return texts.map((row, index) => {
    const spans = row.flatMap((whole, column) => {
      const room = widths[column] as number;
      const text = cut(whole, room);
      const gap = column < row.length - 1 ? ' '.repeat(Math.max(0, room - stringWidth(text)) + GAP) : '';
      return [toned(toneOf(rows[index]?.[column] ?? ''), text), gap];
    });
    return clip(spans, width);
  });
}

/** A table under its headings, without the columns in which no row has anything. */
export function headed(headings: string[], rows: Span[][], width: number): Line[] {
  const used = headings.map((_, column) => rows.some((row) => textOf(row[column] ?? '') !== ''));
  const kept = [headings.map(dim), ...rows].map((row) => row.filter((_, column) => used[column]));
  return table(kept, width);
}

/** Labels with their values, which are wrapped and not cut. A label with no value is left out. */
export function fields(pairs: [label: string, value: Span | false | null | undefined][], width: number): Line[] {
  const given = pairs.filter(([, value]) => value);
  const longest = Math.max(...given.map(([label]) => label.length));
  return given.flatMap(([label, value]) => wrap(dim(label.padEnd(longest + GAP)), value as Span, width));
}

const MAX_CELL = 200;

/** Keeps one long text, such as an error that quotes a whole document, from burying the other rows. */
export function shorten(text: string, most = MAX_CELL): string {
  const characters = [...text.slice(0, 2 * most + 2)];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}
