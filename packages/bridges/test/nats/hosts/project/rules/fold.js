/** Any number that is lost, doubled or out of order changes the result. */
export const fold = (hash, n) => (hash * 31 + n) % 1_000_000_007;
