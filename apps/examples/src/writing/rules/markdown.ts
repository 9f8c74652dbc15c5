import { printable } from '../../program/text.js';
import type { Draft, Paragraph } from './draft.js';

/** Begins every article, so that one left among the documents is not taken for a source. */
export const MARK = '<!-- Written by the Troupe writing team. -->';

/** What a document or a model wrote stays text: it makes no link, image, tag, footnote or heading. */
const inert = (text: string): string =>
  printable(text)
    .trim()
    .replace(/[\\[\]<]|^[#>`~]/g, '\\$&');

/** The article, with `notices` below its title and a footnote for each citation. */
export function markdownOf({ title, lead, sections }: Draft, notices: readonly string[]): string {
  const footnotes: string[] = [];
  function prose({ text, citations }: Paragraph): string {
    const marks = citations.map(({ source, quote }) => {
      const mark = `[^${footnotes.length + 1}]`;
      footnotes.push(`${mark}: ${inert(source)}: “${inert(quote)}”`);
      return mark;
    });
    return inert(text) + marks.join('');
  }
  const body = [
    prose(lead),
    ...sections.flatMap(({ heading, paragraphs }) => [`## ${inert(heading)}`, ...paragraphs.map(prose)]),
  ];
  const blocks = [MARK, `# ${inert(title)}`, ...notices.map((notice) => `> ${inert(notice)}`), ...body, ...footnotes];
  return `${blocks.join('\n\n')}\n`;
}
