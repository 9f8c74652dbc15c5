// A Bloom filter for a page of keys. Nearly every key that is looked up is new, and so is answered without a read.

/** Each letter of a filter holds six bits, as its distance from this one. */
const BASE = '0'.charCodeAt(0);
const BITS_PER_LETTER = 6;
/** With five bits set for each key, about one new key in 200 passes. */
const LETTERS_PER_KEY = 2;

/** A digest is random already, so its own bytes serve as the hashes. */
function bitsOf(digest: string, letters: number): [letter: number, mask: number][] {
  const bytes = Buffer.from(digest, 'base64');
  return [0, 3, 6, 9, 12].map((at) => {
    const bit = bytes.readUIntBE(at, 3) % (letters * BITS_PER_LETTER);
    return [Math.floor(bit / BITS_PER_LETTER), 1 << (bit % BITS_PER_LETTER)];
  });
}

export function filterOf(digests: readonly string[]): string {
  const letters = Buffer.alloc(digests.length * LETTERS_PER_KEY);
  for (const digest of digests) {
    for (const [at, mask] of bitsOf(digest, letters.length)) letters[at] = (letters[at] as number) | mask;
  }
  return Buffer.from(letters.map((bits) => BASE + bits)).toString('latin1');
}

export const mayHold = (filter: string, digest: string): boolean =>
  bitsOf(digest, filter.length).every(([at, mask]) => (filter.charCodeAt(at) - BASE) & mask);
