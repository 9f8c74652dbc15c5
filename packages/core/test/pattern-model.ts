import fc from 'fast-check';

// Few segments, so that types and patterns often meet. One begins with another, and one is empty.
export const anyType = fc
  .array(fc.constantFrom('a', 'ab', 'troupe', ''), { minLength: 1, maxLength: 3 })
  .map((segments) => segments.join('.'))
  .filter((type) => type !== '');

export const anyPattern = fc.oneof(
  anyType,
  anyType.map((type) => `${type}.*`),
  fc.constantFrom('*', '.*'),
);

/** Matching, segment by segment. */
export function modelMatches(pattern: string, type: string): boolean {
  const wanted = pattern.split('.');
  const given = type.split('.');
  if (pattern === '*') return given[0] !== 'troupe' || given.length === 1;
  if (wanted.at(-1) !== '*') return pattern === type;
  return wanted.slice(0, -1).every((segment, index) => segment === given[index]);
}
