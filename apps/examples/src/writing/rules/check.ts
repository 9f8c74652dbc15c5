import { type Draft, type Paragraph, paragraphsOf } from './draft.js';
import { type Passage, squeeze } from './passages.js';

const FIGURE = /\d+(?:[.,]\d+)*/g;
const QUOTATION = /“([^“”]+)”|"([^"“”]+)"/g;

/** Case, spacing and the shape of quotation marks do not change what was said. */
const plain = (text: string): string =>
  squeeze(text.normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"'));

/** A figure that is cut short, as 50 is in 850, is not what the passage says. */
function says({ text }: Passage, words: string): boolean {
  const [whole, part] = [plain(text), plain(words)];
  const figures = new Set(whole.match(FIGURE));
  return part !== '' && whole.includes(part) && (part.match(FIGURE) ?? []).every((figure) => figures.has(figure));
}

function faultsOf({ text, citations }: Paragraph, passages: readonly Passage[]): string[] {
  if (citations.length === 0) return ['cites no source'];
  const faults: string[] = [];
  const cited: Passage[] = [];
  for (const { source, quote } of citations) {
    const found = passages.filter((passage) => passage.source === source);
    cited.push(...found);
    if (found.length === 0) faults.push(`cites ${source}, which is no passage of the documents`);
    else if (!found.some((passage) => says(passage, quote)))
      faults.push(`quotes “${quote}”, which is not in ${source}`);
  }
  if (faults.length > 0) return faults;

  for (const [, curled, straight] of text.matchAll(QUOTATION)) {
    const words = (curled ?? straight ?? '').replace(/(?<=\S)[.,]$/, '');
    if (words.trim() === '' || cited.some((passage) => says(passage, words))) continue;
    faults.push(`puts “${words}” in quotation marks, which its sources do not say`);
  }
  const known = new Set(cited.flatMap((passage) => plain(`${passage.heading} ${passage.text}`).match(FIGURE) ?? []));
  for (const figure of new Set(plain(text).match(FIGURE))) {
    if (!known.has(figure)) faults.push(`gives the figure ${figure}, which is not in its sources`);
  }
  return faults;
}

/** What is wrong with a draft's citations. It cannot tell whether a paraphrase is fair. The lead is paragraph 1. */
export function findingsOn(draft: Draft, passages: readonly Passage[]): string[] {
  return paragraphsOf(draft).flatMap((paragraph, at) =>
    faultsOf(paragraph, passages).map((fault) => `Paragraph ${at + 1} ${fault}.`),
  );
}
