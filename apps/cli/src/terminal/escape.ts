/** What a terminal obeys and does not show: controls, line separators, and the marks that reorder text. */
const OBEYED = /[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu;

function spell(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Any text as one line that a terminal only shows. */
export function escapeLine(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => line.trimEnd().replace(OBEYED, spell))
    .join(' ')
    .trimEnd();
}

/** The same for a part of a line, which keeps its spaces. */
export function escapeSpan(text: string): string {
  return text.replace(/\r?\n/g, ' ').replace(OBEYED, spell);
}

/** Text with its line ends and tabs, and no other control. */
export function escapeProse(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(OBEYED, (character) => ('\n\t'.includes(character) ? character : spell(character)));
}

/** JSON may hold DEL and the C1 controls raw. They occur only in its strings, so spelling them keeps its value. */
export function escapeJson(json: string): string {
  return json.replace(OBEYED, (character) => (character === '\n' ? character : spell(character)));
}
