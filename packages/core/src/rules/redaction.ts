/** A shorter secret could not be told from ordinary text. */
export const MIN_SECRET_CHARS = 8;

const STRING_LITERAL = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

export const markOf = (name: string): string => `[secret ${name}]`;

interface Secret {
  name: string;
  spellings: string[];
  /** A part of it that no spelling or escaping changes, so text without it needs no closer look. */
  clue: string;
}

/** Finds secrets in text, as they are, in JSON's escapes or in a URL's, and puts their names in their place. */
export class Redactor {
  readonly #secrets: Secret[];

  constructor(values: Readonly<Record<string, string | undefined>>) {
    const given = Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined);
    // One secret may be a part of another, as a password is of a URL.
    this.#secrets = given
      .sort(([, one], [, other]) => other.length - one.length)
      .map(([name, value]) => ({
        name,
        spellings: [...new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())])],
        clue: value.split(/[^\w.-]/).reduce((longest, part) => (part.length > longest.length ? part : longest)),
      }));
  }

  get empty(): boolean {
    return this.#secrets.length === 0;
  }

  text(text: string): string {
    let clean = text;
    for (const { name, spellings } of this.#secrets) {
      for (const spelling of spellings) clean = clean.replaceAll(spelling, markOf(name));
    }
    return clean;
  }

  /** Changes only what is within strings, so the result is JSON of the same shape. */
  json(json: string): string {
    if (!this.#hasClue(json)) return json;
    return json.replace(STRING_LITERAL, (literal) => {
      if (!this.#hasClue(literal)) return literal;
      const text: string = JSON.parse(literal);
      const clean = this.text(text);
      return clean === text ? literal : JSON.stringify(clean);
    });
  }

  /** The name of a secret that the JSON holds. */
  foundIn(json: string): string | undefined {
    const clean = this.json(json);
    if (clean === json) return undefined;
    const count = (text: string, name: string) => text.split(markOf(name)).length;
    return this.#secrets.find(({ name }) => count(clean, name) > count(json, name))?.name;
  }

  #hasClue(text: string): boolean {
    return this.#secrets.some(({ clue }) => text.includes(clue));
  }
}
