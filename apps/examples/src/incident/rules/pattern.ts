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

function* widerForms(pattern: string): Generator<string> {
  const words = pattern.split(' ');
  if (words.length < MIN_WORDS || words[0] === 'HTTP') return;
  for (let at = 1; at < words.length; at++) yield words.with(at, ANY_WORD).join(' ');
}

/** Gives one name to patterns that differ in a single word, such as a user's name, where there are many of them. */
export function commonNames(patterns: ReadonlySet<string>): Map<string, string> {
  const variants = new Map<string, number>();
  for (const pattern of patterns) {
    for (const form of widerForms(pattern)) variants.set(form, (variants.get(form) ?? 0) + 1);
  }
  const isCommon = (form: string): boolean => (variants.get(form) ?? 0) >= MIN_VARIANTS;
  return new Map([...patterns].map((pattern) => [pattern, [...widerForms(pattern)].find(isCommon) ?? pattern]));
}

export function fits(text: string, name: string): boolean {
  const pattern = patternOf(text);
  return pattern === name || [...widerForms(pattern)].includes(name);
}
