/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  /** The default is a tenth of `input`. */
  cacheRead?: number;
  /** The default is 1.25 times `input`. */
  cacheWrite?: number;
}

/** What the API has counted. */
export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export type Prices = Readonly<Record<string, Price & { above?: Price & { promptTokens: number } }>>;

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** Anthropic's list prices. A model whose price was not to be had is left out, and not guessed. */
export const PRICES: Prices = {
  'claude-fable-5-1': { input: 10, output: 50, cacheRead: 0.25 },
  'claude-fable-5': { input: 10, output: 50 },
  'claude-opus-5-5': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-opus-5': { input: 5, output: 25 },
  'claude-opus-4-8': { input: 5, output: 25 },
  'claude-opus-4-7': { input: 5, output: 25 },
  'claude-opus-4-6': { input: 5, output: 25 },
  'claude-opus-4-5': { input: 5, output: 25 },
  'claude-sonnet-5-5': { input: 2, output: 10 },
  'claude-sonnet-5': { input: 2, output: 10 },
  'claude-haiku-5-5': { input: 0.1, output: 0.5, above: { promptTokens: 100_000, input: 0.5, output: 2.5 } },
  'claude-haiku-4-5': { input: 1, output: 5 },
};

export const totalOf = ({ input, output, cacheRead, cacheWrite }: Tokens): number =>
  input + output + cacheRead + cacheWrite;

export const addTokens = (one: Tokens, other: Tokens, sign = 1): Tokens => ({
  input: one.input + sign * other.input,
  output: one.output + sign * other.output,
  cacheRead: one.cacheRead + sign * other.cacheRead,
  cacheWrite: one.cacheWrite + sign * other.cacheWrite,
});

/** Undefined for a model with no price. A dated model has the price of its name. */
export function costOf(prices: Prices, model: string, tokens: Tokens): number | undefined {
  const name = [model, model.replace(/-\d{8}$/, '')].find((candidate) => Object.hasOwn(prices, candidate));
  const listed = name === undefined ? undefined : prices[name];
  if (!listed) return undefined;
  const price = listed.above && totalOf(tokens) - tokens.output > listed.above.promptTokens ? listed.above : listed;
  const { input, output, cacheRead = input / 10, cacheWrite = input * 1.25 } = price;
  const cached = tokens.cacheRead * cacheRead + tokens.cacheWrite * cacheWrite;
  return (tokens.input * input + tokens.output * output + cached) / 1e6;
}
