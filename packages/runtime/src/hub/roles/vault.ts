import { MIN_SECRET_CHARS, Redactor, TroupeError } from '@troupe/core';

/** The team's secrets: those that it was given, and those of the environment that a role names. */
export class Vault {
  redactor = new Redactor({});
  readonly #given: Readonly<Record<string, string | undefined>>;
  readonly #values = new Map<string, string | undefined>();

  constructor(given: Readonly<Record<string, string | undefined>> = {}) {
    this.#given = given;
    this.learn(Object.keys(given));
  }

  /** A secret that no role names any more is still kept out of the journal. */
  learn(names: readonly string[]): void {
    const found = names.map((name) => [name, (this.#given[name] ?? process.env[name]) || undefined] as const);
    const short = found.find(([, value]) => value !== undefined && value.length < MIN_SECRET_CHARS);
    if (short) {
      const why = 'so it could not be told from ordinary text and kept out of the journal';
      const message = `The secret ${short[0]} has fewer than ${MIN_SECRET_CHARS} characters, ${why}.`;
      throw new TroupeError('INVALID_OPTIONS', `${message} Use a longer one, or list it in the role's \`env\`.`);
    }
    for (const [name, value] of found) this.#values.set(name, value);
    this.redactor = new Redactor(Object.fromEntries(this.#values));
  }

  /** All of them, unless `names` are given. */
  read(names: readonly string[] = [...this.#values.keys()]): Record<string, string | undefined> {
    return Object.fromEntries(names.map((name) => [name, this.#values.get(name)]));
  }

  /** An agent would misread an input that had been changed, so one with a secret is refused. */
  checkInput(agent: string, json: string | undefined): void {
    const found = json && this.redactor.foundIn(json);
    if (!found) return;
    const advice = `An input is stored, so have the agent call self.secrets.get('${found}').`;
    throw new TroupeError('INVALID_OPTIONS', `The input of "${agent}" holds the secret ${found}. ${advice}`);
  }

  /** Cleans, in place, what has come from a host. Its text is either JSON or that of an error. */
  clean(message: object): void {
    if (this.redactor.empty) return;
    for (const [key, value] of Object.entries(message)) {
      if (typeof value === 'object' && value !== null) this.clean(value);
      if (typeof value !== 'string') continue;
      if (key === 'message' || key === 'stack') Reflect.set(message, key, this.redactor.text(value));
      else if (['json', 'outputJson', 'event'].includes(key)) Reflect.set(message, key, this.redactor.json(value));
    }
  }
}
