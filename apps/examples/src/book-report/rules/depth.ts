import type { Data } from '../events.js';
import { DETAILS, FILLER, GRAMMAR, INSIGHTS, REASONS } from './vocabulary.js';

type Depth = Omit<Data<'observation.depth'>, 'topic'>;

const rated = (rating: Depth['rating'], evidence: string): Depth => ({
  rating,
  recommends: rating === 3 ? 'move-on' : 'probe',
  evidence,
});

const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

function repeatsItself(words: string[]): boolean {
  const pairs = words.slice(1).map((word, index) => `${words[index]} ${word}`);
  return new Set(pairs).size < pairs.length * 0.4;
}

/**
 * A heuristic, not comprehension: it looks for details of the book, reasons and insights in English text. Each counts
 * once however often it is said, and filler counts for nothing, so length alone earns no rating.
 */
export function rateDepth(answer: string): Depth {
  const text = answer.normalize('NFKC').toLowerCase().replaceAll('’', "'").replace(/\s+/g, ' ');
  const words = text.match(/\p{L}+/gu) ?? [];
  const substance = [...new Set(words)].filter((word) => word.length > 2 && !GRAMMAR.has(word) && !FILLER.has(word));
  if (repeatsItself(words)) return rated(1, 'it repeats itself');
  if (substance.length < 6) return rated(1, `${count(substance.length, 'word')} of substance`);
  if (words.filter((word) => GRAMMAR.has(word)).length < words.length * 0.15) return rated(1, 'no English sentences');

  const details = substance.filter((word) => DETAILS.has(word) || DETAILS.has(word.replace(/s$/, ''))).length;
  const reasons = REASONS.filter((pattern) => pattern.test(text)).length;
  const insights = INSIGHTS.filter((pattern) => pattern.test(text)).length;
  const evidence = `${count(details, 'detail')}, ${count(reasons, 'reason')}, ${count(insights, 'insight')}`;
  if (details >= 1 && reasons + insights >= 2 && substance.length >= 7) return rated(3, evidence);
  return rated(details >= 2 || (details >= 1 && reasons + insights >= 1) || insights >= 2 ? 2 : 1, evidence);
}
