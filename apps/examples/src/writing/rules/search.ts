import type { Passage } from './passages.js';

const STOP_WORDS = new Set(
  'a about an and are as at be by do does for from how in is it of on or our that the to was we what why with'.split(
    ' ',
  ),
);
/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}])+/gu;

/** The words that tell texts apart, with English plurals folded. */
export function termsOf(text: string): Set<string> {
  const words = text.normalize('NFKC').toLowerCase().match(WORD) ?? [];
  return new Set(words.filter((word) => !STOP_WORDS.has(word)).map((word) => word.replace(/(?<=..[^s])s$/, '')));
}

/** The items that share a word with the query, the best first. A rare word counts for more, and ties keep their order. */
export function rank<Item>(items: readonly Item[], query: string, textOf: (item: Item) => string): Item[] {
  const wanted = termsOf(query);
  const found = items.map((item) => ({ item, terms: [...termsOf(textOf(item))].filter((term) => wanted.has(term)) }));
  const counts = new Map<string, number>();
  for (const term of found.flatMap(({ terms }) => terms)) counts.set(term, (counts.get(term) ?? 0) + 1);
  const weightOf = (term: string): number => Math.log(1 + items.length / (counts.get(term) ?? 1));
  return found
    .map(({ item, terms }) => ({ item, score: terms.sort().reduce((sum, term) => sum + weightOf(term), 0) }))
    .filter(({ score }) => score > 0)
    .sort((one, other) => other.score - one.score)
    .map(({ item }) => item);
}

/** Those that match only by their heading come last. */
export function search(passages: readonly Passage[], query: string): Passage[] {
  const byText = rank(passages, query, ({ text }) => text);
  return [...new Set([...byText, ...rank(passages, query, ({ heading }) => heading)])];
}
