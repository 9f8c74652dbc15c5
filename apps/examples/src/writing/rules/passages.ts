/** A paragraph, list item or table row of one of the user's documents. */
export interface Passage {
  /** How it is cited: `notes/heat.md:7-9`. The pieces of one very long line share it. */
  source: string;
  document: string;
  /** The nearest heading above it, or else the document's name. */
  heading: string;
  text: string;
}

const MAX_CHARS = 1500;
const MAX_HEADING_CHARS = 120;
const PIECE = new RegExp(`\\S.{0,${MAX_CHARS - 1}}(?=\\s|$)|\\S{1,${MAX_CHARS}}`, 'gsu');
const HEADING = /^ {0,3}#{1,6}\s+(\S.*)/;
const RULE = /^ {0,3}(?:={3,}|-{3,})\s*$/;
const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const ITEM = /^\s*(?:[-*+•]|\d{1,2}[.)])\s+/;
const ROW = /^\s*\|.*\|\s*$/;
const WORDLESS = /^[^\p{L}\p{N}]*$/u;

export const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** How many lines of YAML stand at the top. */
function frontMatterOf(lines: readonly string[]): number {
  if (lines[0]?.trimEnd() !== '---' || !/^[\w-]+:/.test(lines[1] ?? '')) return 0;
  return lines.findIndex((line, at) => at > 0 && line.trimEnd() === '---') + 1;
}

/** Headings, and the front matter and fenced code of Markdown, are not prose, so they are no passages. */
export function passagesOf(document: string, content: string): Passage[] {
  const lines = content.split(/\r\n|\r|\n/);
  const markdown = /\.(?:md|markdown)$/i.test(document);
  const passages: Passage[] = [];
  let heading = document;
  let fence: string | undefined;
  let open: { first: number; last: number; text: string } | undefined;

  function close(): void {
    if (!open) return;
    const { first, last } = open;
    const source = `${document}:${first}${last > first ? `-${last}` : ''}`;
    for (const text of squeeze(open.text).match(PIECE) ?? []) passages.push({ source, document, heading, text });
    open = undefined;
  }

  const start = markdown ? frontMatterOf(lines) : 0;
  for (const [at, line] of lines.entries()) {
    if (at < start) continue;
    if (fence) {
      if (line.trim().startsWith(fence)) fence = undefined;
      continue;
    }
    fence = markdown ? line.match(FENCE)?.[1] : undefined;
    const underlined = !open && RULE.test(lines[at + 1] ?? '') && !ITEM.test(line);
    const title = squeeze(line.match(HEADING)?.[1] ?? (underlined ? line : ''));
    if (title !== '' && title.length <= MAX_HEADING_CHARS) {
      close();
      heading = title;
    } else if (fence || WORDLESS.test(line)) {
      close();
    } else {
      if (ITEM.test(line) || ROW.test(line) || (open && open.text.length + line.length > MAX_CHARS)) close();
      open = { first: open?.first ?? at + 1, last: at + 1, text: `${open?.text ?? ''} ${line.replace(ITEM, '')}` };
    }
  }
  close();
  return passages;
}
