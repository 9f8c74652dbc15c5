// What a view returns. Text and tone stay apart until they are printed, so that no text can pass for a colour.
import truncatedWidth from 'fast-string-truncated-width';
import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import { escapeLine, escapeSpan } from './escape.js';

export type Tone = 'bold' | 'dim' | 'green' | 'yellow' | 'red' | 'cyan';
export type Span = string | { text: string; tone: Tone | undefined };
export type Line = Span | Span[];

export const toned = (tone: Tone | undefined, text: string): Span => ({ text, tone });
export const bold = (text: string) => toned('bold', text);
export const dim = (text: string) => toned('dim', text);

export const spansOf = (line: Line): Span[] => (Array.isArray(line) ? line : [line]);
export const textOf = (span: Span): string => (typeof span === 'string' ? span : span.text);
export const toneOf = (span: Span): Tone | undefined => (typeof span === 'string' ? undefined : span.tone);

/** Ends a text that is wider than `limit` columns with an ellipsis. */
export function cut(text: string, limit: number): string {
  if (limit === Number.POSITIVE_INFINITY) return text;
  const { truncated, ellipsed, index } = truncatedWidth(text, { limit, ellipsis: '…' });
  return truncated ? text.slice(0, index) + (ellipsed ? '…' : '') : text;
}

/** As much of a line as fits. */
export function clip(line: Line, width: number): Line {
  let room = width;
  return spansOf(line).map((span) => {
    const text = room > 0 ? cut(escapeSpan(textOf(span)), room) : '';
    room -= stringWidth(text);
    return toned(toneOf(span), text);
  });
}

export const indent = (lines: Line[], by = 2): Line[] => lines.map((line) => [' '.repeat(by), ...spansOf(line)]);

/** A whole text, broken at its own line ends and at `width`, with later lines hanging under what follows `lead`. */
export function wrap(lead: Line, body: Span, width: number): Line[] {
  const hang = stringWidth(spansOf(lead).map(textOf).map(escapeSpan).join(''));
  const room = Math.max(width - hang, 10);
  return textOf(body)
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => escapeLine(line.replaceAll('\t', '  ')))
    .flatMap((line) => (stringWidth(line) <= room ? line : wrapAnsi(line, room, { hard: true }).split('\n')))
    .map((line, index) => [...(index === 0 ? spansOf(lead) : [' '.repeat(hang)]), toned(toneOf(body), line)]);
}

/** The parts that have something in them, with an empty line between each two. */
export const paragraphs = (...parts: Line[][]): Line[] =>
  parts.filter((part) => part.length > 0).flatMap((part, index) => (index === 0 ? part : ['', ...part]));

export const section = (title: string, lines: Line[]): Line[] =>
  lines.length > 0 ? [bold(title), ...indent(lines)] : [];
