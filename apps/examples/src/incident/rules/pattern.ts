const ANY_WORD = '*';
const MIN_VARIANTS = 5;
const MIN_WORDS = 4;
const MAX_WORDS = 30;

/** What entries of one kind have in common: the text without its numbers, ids and addresses. */
export function patternOf(text: string): string {
  const request = /^(HTTP \d{3})(.*)/.exec(text);
  if (!request) return masked(text).split(' ', MAX_WORDS).join(' ');
  const [, status = '', target = ''] = request;
  // Scanners ask for endless paths that do not exist.
  return status.startsWith('HTTP 4') ? status : status + masked(target.split('/', 3).join('/'));
}

function masked(text: string): string {
  return text
    .replace(/[\w.+-]+(@[\w.-]+)?/g, (word, domain) => (domain || /\d/.test(word) ? '#' : word))
    .replace(/#(?::+#)+/g, '#');
}

function widened(pattern: string, at: number): string | undefined {
  const words = pattern.split(' ');
  if (words.length < MIN_WORDS || at >= words.length || words[0] === 'HTTP') return undefined;
  return words.with(at, ANY_WORD).join(' ');
}

/** One name for patterns that differ in a single word, such as a user's name, where there are many of them. */
export function commonNames(patterns: ReadonlySet<string>): Map<string, string> {
  const names = new Map<string, string>();
  // A word at a time, so that only one form of each pattern is in memory.
  for (let at = 1, left = [...patterns]; left.length > 0; at++) {
    const forms = left.map((pattern) => widened(pattern, at));
    const variants = new Map<string | undefined, number>();
    for (const form of forms) variants.set(form, (variants.get(form) ?? 0) + 1);
    left = left.filter((pattern, index) => {
      const form = forms[index];
      if (form && (variants.get(form) ?? 0) >= MIN_VARIANTS) names.set(pattern, form);
      return form && !names.has(pattern);
    });
  }
  return names;
}

export function fits(text: string, name: string): boolean {
  const pattern = patternOf(text);
  return pattern === name || name.split(' ').some((word, at) => word === ANY_WORD && widened(pattern, at) === name);
}
