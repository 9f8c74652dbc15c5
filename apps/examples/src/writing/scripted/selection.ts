// The rules by which the script picks and orders passages. It understands none of them.
import type { Passage } from '../rules/passages.js';
import { rank } from '../rules/search.js';

const MAX_LEADS = 3;
const MAX_WHOLE_CHARS = 300;
const sentences = new Intl.Segmenter('en', { granularity: 'sentence' });

/** Groups items by a key, in the order in which the keys first come. */
function groups<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  const keys = [...new Set(items.map(keyOf))];
  return keys.map((key) => items.filter((item) => keyOf(item) === key));
}

export function bestSentence({ text }: Passage, topic: string): string {
  const all = [...sentences.segment(text)].map(({ segment }) => segment.trim());
  return rank(all, topic, (sentence) => sentence)[0] ?? all[0] ?? text;
}

export function excerpt(passage: Passage, topic: string): string {
  return passage.text.length <= MAX_WHOLE_CHARS ? passage.text : bestSentence(passage, topic);
}

/** The passages that the article could open with: the best of each document, and then the next best. */
export function leadsAmong(ranked: readonly Passage[]): Passage[] {
  const firsts = groups(ranked, ({ document }) => document).flatMap((group) => group.slice(0, 1));
  return [...new Set([...firsts, ...ranked])].slice(0, MAX_LEADS);
}

/** One section for each heading of each document, with its passages in the document's order. */
export function sectionsOf(evidence: readonly Passage[]): { heading: string; passages: Passage[] }[] {
  const lineOf = ({ source, document }: Passage) => Number.parseInt(source.slice(document.length + 1), 10);
  return groups(evidence, ({ document, heading }) => JSON.stringify([document, heading])).map((passages) => ({
    heading: passages[0]?.heading ?? '',
    passages: passages.sort((one, other) => lineOf(one) - lineOf(other)),
  }));
}
